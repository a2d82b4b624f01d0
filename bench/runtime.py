"""The runtime's own cost: a no-op call beside bare Wasmtime, and whole commands beside curl."""

import json
import os
import statistics

from clients import FETCH, first_list_ms
from common import MPP, Command, chart, folder_of, once, page_of, race, rust, scratch, site, table, user


def calls(page: str) -> None:
    times = rust("noop")
    bare = times["bare"]
    rows = [
        [case, f"{times[key]:.1f} µs", f"{bare:.1f} µs", f"{times[key] / bare:.1f} ×", goal]
        for case, key, goal in [
            ("No-op call", "no_home", "≤ 3 ×"),
            ("No-op call, with a home and the audit log", "home_and_audit_log", "≤ 2 ×"),
        ]
    ]
    table(["Rust API, new instance", "MPP", "Bare Wasmtime", "Ratio", "Goal"], rows)

    first, second = map(str, sorted(os.sched_getaffinity(0))[:2])
    rows = []
    for case, arguments in [("No-op", []), ("100 KB page", [folder_of({"page": page}) / "page"])]:
        one, two = (rust("throughput", *arguments, cores=cores) for cores in (first, f"{first},{second}"))
        rows.append([case, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f} ×", "≥ 1.8 ×"])
    table(["Calls a second", "One core", "Two cores", "Ratio", "Goal"], rows)


def runs(pages: dict[str, str]) -> None:
    with site(pages) as server:
        env, rows = user(server), []
        for name in pages:
            fields = {"url": server.url(name), "extract": ["title", "body_text", "links"]}
            run: Command = [MPP, "run", "ghost-browser", "--input", json.dumps(fields)]
            mpp, curl = race([run, ["curl", "-sf", "--cacert", server.ca, server.url(name)]], env)
            rows.append([name, f"{mpp.ms:.1f} ms", f"{mpp.mb:.0f} MB", f"{curl.ms:.1f} ms"])
            if name == "100KB":
                chart("mpp run on a page, beside curl's download", curl.ms / mpp.ms)
        table(["HTTPS page", "`mpp run`, reading it", "Resident", "`curl`, download only"], rows)


def commands() -> None:
    env = user()
    project = folder_of({"mpp.toml": '[package]\nname = "echo"\nversion = "1.0.0"\n'})
    package = project / "echo.mpp"
    once([MPP, "keygen", "author"], env)
    cases: dict[str, Command] = {
        "--version": ["--version"],
        "pack": ["pack", project, "--component", rust("echo"), "--key", "author", "--out", package],
        "install": ["install", package],
        "run, no-op": ["run", "echo"],
        "verify ghost-browser": ["verify", "ghost-browser"],
        "inspect ghost-browser": ["inspect", "ghost-browser"],
        "list": ["list"],
    }
    costs = race([[MPP, *arguments] for arguments in cases.values()], env, rounds=15)
    rows = [[f"`{case}`", f"{cost.ms:.1f} ms"] for case, cost in zip(cases, costs, strict=True)]
    table(["Command", "Time"], rows)


def first_run() -> None:
    run: Command = [MPP, "run", "ghost-browser", "--input", '{"html": "a"}']
    rounds = [
        (once(run, user() | {"MPP_CACHE": str(scratch())}), first_list_ms(FETCH, user(), 1)) for _ in range(5)
    ]
    cold, peer = map(statistics.median, zip(*rounds, strict=True))
    row = ["`run ghost-browser`", f"{cold:,.0f} ms", f"{peer:,.0f} ms", f"{cold / peer:.1f} ×", "≤ 2 ×"]
    table(["Empty cache, compile included", "MPP", "mcp-server-fetch's start", "Ratio", "Goal"], [row])


if __name__ == "__main__":
    sizes = {"10KB": 10 << 10, "100KB": 100 << 10, "1MB": 1 << 20}
    chosen = {name: page_of(size) for name, size in sizes.items()}
    calls(chosen["100KB"])
    runs(chosen)
    commands()
    first_run()
