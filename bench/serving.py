"""`mpp serve` beside mcp-server-fetch, which must be installed for this Python, and under load over HTTP."""

import argparse
import asyncio
import itertools
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence

from clients import FETCH, SERVE, Env, Http, Stdio, connect, first_list_ms, http_server, memory_mb, stdio
from common import MPP, Command, Site, chart, corpus, install_echoes, once, site, table, user


def starts(peer_env: Env, packages: int) -> None:
    crowded = user()
    install_echoes(crowded, [f"echo-{number}" for number in range(packages)])
    cases = [(SERVE, user(), 1), (SERVE, crowded, packages), (FETCH, peer_env, 1)]
    rounds = [[first_list_ms(*case) for case in cases] for _ in range(6)][1:]
    new, many, peer = map(statistics.median, zip(*rounds, strict=True))
    rows = [
        [case, f"{ms:.1f} ms", f"{peer:.0f} ms", f"{peer / ms:.0f} ×", goal]
        for case, ms, goal in [("A new home", new, "≥ 50 ×"), (f"{packages} packages", many, "> 1 ×")]
    ]
    table(["Start to first `tools/list`", "MPP", "mcp-server-fetch", "Faster by", "Goal"], rows)
    chart("MCP start, beside mcp-server-fetch", peer / new)


def read_with_mpp(client: Stdio, url: str) -> bool:
    """All the parts of the page."""
    offset = 0
    while not (result := client.call("ghost-browser_read", url=url, offset=offset))["isError"]:
        if not (offset := result["structuredContent"]["meta"].get("next_offset")):
            return True
    return False


def read_with_fetch(client: Stdio, url: str) -> bool:
    return not client.call("fetch", url=url, max_length=999_999).get("isError")


def pages(env: Env, peer_env: Env, urls: Sequence[str]) -> None:
    def measure(command: Command, env: Env, read: Callable[[Stdio, str], bool]) -> tuple[float, float, int]:
        with stdio(command, env) as client:
            assert read(client, urls[0])
            started = time.perf_counter()
            succeeded = sum(read(client, url) for url in urls)
            return len(urls) / (time.perf_counter() - started), memory_mb(client.process, "VmHWM"), succeeded

    # Fills the compile cache, as any earlier use would have.
    once([MPP, "run", "ghost-browser", "--input", json.dumps({"url": urls[0]})], env)
    rate, mb, read = measure(SERVE, env, read_with_mpp)
    peer_rate, peer_mb, peer_read = measure(FETCH, peer_env, read_with_fetch)
    rows = [
        ["Pages a second", f"{rate:.0f}", f"{peer_rate:.1f}", f"{rate / peer_rate:.0f} ×", "≥ 50 ×"],
        ["Peak memory", f"{mb:.0f} MB", f"{peer_mb:.0f} MB", f"{mb / peer_mb:.2f} ×", "≤ 0.5 ×"],
        ["Pages read without error", str(read), str(peer_read), "", str(len(urls))],
    ]
    table(["Corpus pages, one at a time", "MPP", "mcp-server-fetch", "Ratio", "Goal"], rows)
    chart("Pages over MCP, beside mcp-server-fetch", rate / peer_rate)


def no_op_on_stdio(env: Env) -> float:
    with stdio(SERVE, env) as client:
        times = []
        for _ in range(2000):
            started = time.perf_counter()
            assert not client.call("echo_echo")["isError"]
            times.append(time.perf_counter() - started)
    return statistics.median(times)


async def no_op_on_http(client: Http) -> float:
    times = []
    for _ in range(2000):
        started = time.perf_counter()
        assert await client.call("echo_echo", {})
        times.append(time.perf_counter() - started)
    return statistics.median(times)


async def load(
    server: subprocess.Popen[bytes], clients: Sequence[Http], urls: Sequence[str], seconds: float
) -> None:
    """Each client reads a page and makes a no-op call, by turns and without a pause."""
    end, outcomes, resident = time.perf_counter() + seconds, [0, 0], []
    reads = itertools.cycle(urls)

    async def work(client: Http) -> None:
        while time.perf_counter() < end:
            for name, arguments in [("ghost-browser_read", {"url": next(reads)}), ("echo_echo", {})]:
                succeeded = await client.call(name, arguments)
                outcomes[succeeded] += 1

    async def watch() -> None:
        for _ in range(100):
            await asyncio.sleep(seconds / 100)
            resident.append(memory_mb(server, "VmRSS"))

    await asyncio.gather(watch(), *map(work, clients))
    fifths = " → ".join(f"{statistics.median(resident[at : at + 20]):.0f}" for at in range(0, 100, 20))
    rows = [
        ["Calls a second", f"{sum(outcomes) / seconds:,.0f}", ""],
        ["Errors", f"{outcomes[False]} of {sum(outcomes):,}", "0"],
        ["Resident MB in each fifth", fifths, "flat"],
    ]
    table([f"{len(clients)} clients over HTTP for {seconds:g} s", "MPP", "Goal"], rows)


async def calls(env: Env, urls: Sequence[str], seconds: float) -> None:
    install_echoes(env, ["echo"])
    with http_server(env) as server:
        clients = await connect(server, env, 64)
        times = [no_op_on_stdio(env), await no_op_on_http(clients[0])]
        row = ["No-op call in a new instance", *(f"{each * 1e6:.0f} µs" for each in times)]
        table(["Round trip from Python", "Standard input and output", "HTTP"], [row])
        await load(server, clients, urls, seconds)


def peer_environment(server: Site) -> Env:
    """With no Node on its path, mcp-server-fetch extracts in Python, which is its faster way."""
    return {**user(), "PATH": "", "SSL_CERT_FILE": str(server.ca)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="of load over HTTP")
    parser.add_argument("--pages", type=int, default=46, help="of the corpus's 91 articles")
    parser.add_argument("--packages", type=int, default=500)
    options = parser.parse_args()
    articles = {page["id"]: page["html"] for page in corpus("articles")[: options.pages]}
    with site(articles) as server:
        env, peer_env, urls = user(server), peer_environment(server), list(map(server.url, articles))
        starts(peer_env, options.packages)
        pages(env, peer_env, urls)
        asyncio.run(calls(env, urls, options.seconds))


if __name__ == "__main__":
    main()
