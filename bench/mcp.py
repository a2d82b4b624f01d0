"""`mpp serve` beside mcp-server-fetch, which must be installed for this Python, and under load over HTTP."""

import argparse
import asyncio
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from common import MPP, Command, Site, corpus, folder_of, once, rust, site, table, user

Json = dict[str, Any]
Env = Mapping[str, str]

SERVE: Command = [MPP, "serve"]
FETCH: Command = [sys.executable, "-m", "mcp_server_fetch", "--ignore-robots-txt", "--allow-private-ips"]
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def message(method: str, params: Json, **fields: int) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **fields, "method": method, "params": params}).encode()


def memory_mb(process: subprocess.Popen[bytes], field: str) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024


@contextmanager
def running(command: Command, env: Env, log: int) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, cwd=env["HOME"], stdin=pipe, stdout=pipe, stderr=log) as process:
        try:
            yield process
        finally:
            process.kill()


class Stdio:
    """The least that a client can be, so that the time is the server's."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.process, self.input, self.output = process, process.stdin, process.stdout
        self.ids = itertools.count()
        self.ask("initialize", HELLO)
        self.input.write(message("notifications/initialized", {}) + b"\n")

    def ask(self, method: str, params: Json) -> Json:
        self.input.write(message(method, params, id=next(self.ids)) + b"\n")
        self.input.flush()
        result: Json = json.loads(self.output.readline())["result"]
        return result

    def call(self, name: str, **arguments: object) -> Json:
        return self.ask("tools/call", {"name": name, "arguments": arguments})


@contextmanager
def stdio(command: Command, env: Env) -> Iterator[Stdio]:
    with running(command, env, subprocess.DEVNULL) as process:
        yield Stdio(process)


class Http:
    """One connection to `mpp serve --http`."""

    def __init__(self, streams: tuple[asyncio.StreamReader, asyncio.StreamWriter], token: str) -> None:
        (self.reader, self.writer), self.token = streams, token

    async def call(self, name: str, arguments: Json) -> bool:
        """Whether the call succeeded."""
        body = message("tools/call", {"name": name, "arguments": arguments, "_meta": STATELESS}, id=1)
        head = (
            f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.token}\r\n"
            "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
            f"MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: {name}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n"
        )
        self.writer.write(head.encode() + body)
        answer = await self.reader.readuntil(b"\r\n\r\n")
        body = await self.reader.readexactly(int(answer.partition(b"content-length:")[2].split()[0]))
        return answer.startswith(b"HTTP/1.1 200") and json.loads(body)["result"]["isError"] is False


def install_echoes(env: Env, names: Sequence[str]) -> None:
    component = rust("echo")
    once([MPP, "keygen", "author"], env)

    def install(name: str) -> None:
        project = folder_of({"mpp.toml": f'[package]\nname = "{name}"\nversion = "1.0.0"\n'})
        signed: Command = ["--sign", "--key", "author", "--out", project / "echo.mpp"]
        once([MPP, "pack", project, "--component", component, *signed], env)
        once([MPP, "install", project / "echo.mpp", "--yes"], env)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(install, names))


def first_list_ms(command: Command, env: Env, least: int) -> float:
    started = time.perf_counter()
    with stdio(command, env) as client:
        assert len(client.ask("tools/list", {})["tools"]) >= least
        return (time.perf_counter() - started) * 1e3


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
        ["Pages read without error", read, peer_read, "", len(urls)],
    ]
    table(["Corpus pages, one at a time", "MPP", "mcp-server-fetch", "Ratio", "Goal"], rows)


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
    with running([*SERVE, "--http", "0"], env, subprocess.PIPE) as server:
        assert server.stderr
        url = urlsplit(server.stderr.readline().decode().split()[-1])
        token = Path(env["MPP_HOME"], "serve/token").read_text().strip()
        clients = [Http(await asyncio.open_connection(url.hostname, url.port), token) for _ in range(64)]
        times = [no_op_on_stdio(env), await no_op_on_http(clients[0])]
        row = ["No-op call in a new instance", *(f"{each * 1e6:.0f} µs" for each in times)]
        table(["Round trip from Python", "Standard input and output", "HTTP"], [row])
        await load(server, clients, urls, seconds)


def peer_environment(server: Site) -> Env:
    """With no Node on its path, mcp-server-fetch extracts in Python, which is its faster way."""
    return {**user(), "PATH": "", "SSL_CERT_FILE": str(server.ca)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="of load over HTTP; the goal is for 300")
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
