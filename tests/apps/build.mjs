// Builds the React and Vue pages that page-js is tested and timed on, into target/apps.

import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../../target/apps";
const production = {
  outdir,
  bundle: true,
  minify: true,
  define: { "process.env.NODE_ENV": '"production"', __VUE_OPTIONS_API__: "true", __VUE_PROD_DEVTOOLS__: "false" },
};

rmSync(outdir, { recursive: true, force: true });
// One classic script for React. For Vue, modules with a chunk that loads later, and the template compiler.
await build({ ...production, entryPoints: ["react.jsx"], jsx: "automatic" });
await build({
  ...production,
  entryPoints: ["vue.js"],
  format: "esm",
  splitting: true,
  alias: { vue: "vue/dist/vue.esm-bundler.js" },
});

const shell = (script) =>
  `<!doctype html><meta charset=utf-8><title>Loading</title>${script}<noscript>Enable JavaScript.</noscript><div id=app></div>`;
const ports = ["Oban", "Mull", "Colonsay", "Tiree & Coll", "Barra"];
const sailings = Array.from({ length: 40 }, (_, id) => ({
  id,
  port: ports[id % ports.length],
  departs: `${6 + Math.floor(id / 4)}:${15 * (id % 4) || "00"}`,
  fare: 4.5 + id,
  cancelled: id % 7 === 3,
}));
writeFileSync(`${outdir}/react.html`, shell("<script defer src=react.js></script>"));
writeFileSync(`${outdir}/vue.html`, shell("<script type=module src=vue.js></script>"));
writeFileSync(`${outdir}/sailings.json`, JSON.stringify(sailings));
