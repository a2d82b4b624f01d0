// The official TypeScript client, on both transports and versions. Arguments: the binary, a URL and its token.

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, url, token] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${token}` };
const transports = {
  stdio: () => new StdioClientTransport({ command, args: ["serve"], env: process.env }),
  http: () => new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
};

async function exercise(transport, mode, version) {
  const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
  const client = new Client({ name: "test", version: "1" }, options);
  const answers = ["decline", "accept"];
  client.setRequestHandler("elicitation/create", () => ({ action: answers.shift() }));
  await client.connect(transports[transport]());
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  const call = (name, input = {}, more = {}) => client.callTool({ name, arguments: input }, more);

  // From here on, the client checks each result against the tool's output schema.
  const { tools } = await client.listTools();
  assert(tools.some((tool) => tool.name === "ghost-browser_read"));
  const page = await call("ghost-browser_read", { html: "<p>Ferries leave at noon.</p>" });
  assert.match(page.content[0].text, /leave at noon/);
  assert.match(page.structuredContent.data.markdown, /leave at noon/);
  const tree = await call("test_echo_tree", { input: [1, [2]] });
  assert.deepEqual(tree.structuredContent.data, [1, [2]]);
  assert.equal((await call("mpp_capabilities")).structuredContent.status, "ok");

  const failure = await call("test_error_handling");
  assert(failure.isError && failure.structuredContent.error.code === "on_purpose");

  const reports = [];
  await call("test_tool_with_progress", {}, { onprogress: (report) => reports.push(report) });
  assert(reports.some((report) => report.total === 100));

  const canAsk = transport === "stdio" || mode === "auto";
  assert.equal((await call("test_streaming_elicitation")).isError, true);
  assert.equal((await call("test_streaming_elicitation")).isError, !canAsk);
  assert.equal(answers.length, canAsk ? 0 : 2);
  await client.close();
}

for (const transport of Object.keys(transports)) {
  await exercise(transport, "legacy", "2025-11-25");
  await exercise(transport, "auto", "2026-07-28");
}
