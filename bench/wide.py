"""Every tool through every interface, on a small input, a usual one and one ten times larger."""

import asyncio
import json
import socketserver
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from clients import SERVE, Env, Json, connect, http_server, stdio
from common import MPP, Site, folder_of, once, page_of, rust, site, table, user
from mpp import Call, Runtime
from websockets.sync.server import ServerConnection, serve

SIZES = {"10": 10 << 10, "100": 100 << 10, "1000": 1000 << 10}
PACKAGES = ["files", "net-guarded", "net-open", "net-scrape", "page-js"]
ROUNDS = 9

Case = tuple[str, Json]


class Resolver(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        """Says that there are no such records."""
        length = self.rfile.read(2)
        query = self.rfile.read(int.from_bytes(length))
        self.wfile.write(length + query[:2] + b"\x81" + query[3:])


def echo(socket: ServerConnection) -> None:
    for message in socket:
        socket.send(message)


def cases(server: Site, size: str, html: str, dns: int, websocket: int) -> Iterator[Case]:
    url, path = server.url(f"{size}.html"), f"/work/{size}.html"
    host, port = server.host.split(":")
    request = f"GET /{size}.html HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"
    yield "ghost-browser/read", {"url": url}
    yield "ghost-browser/select", {"url": url, "selector": "p", "limit": 20}
    yield "ghost-browser/observe", {"url": url}
    yield "ghost-browser/acquire", {"url": url, "preset": "article"}
    yield "ghost-browser/batch", {"items": [{"url": url}] * 8}
    yield "ghost-browser/submit", {"url": url, "form": {"a": "b"}}
    yield "net-guarded/request", {"url": url}
    yield "net-guarded/check-links", {"urls": [url] * (int(size) // 10)}
    yield "net-open/fetch", {"url": url}
    yield "net-open/tcp", {"host": host, "port": int(port), "tls": True, "send": request}
    yield "net-open/websocket", {"url": f"ws://{host}:{websocket}/", "send": [html], "count": 1}
    yield "net-open/dns", {"name": "tides.example", "server": f"{host}:{dns}"}
    yield "net-open/probe", {"target": url}
    yield "net-scrape/page", {"url": url}
    yield "net-scrape/batch", {"urls": [url] * 4}
    yield "net-scrape/status", {}
    yield "page-js/execute", {"url": url}
    yield "page-js/demo", {}
    yield "files/read", {"path": path}
    yield "files/list", {"path": "/work"}
    yield "files/search", {"path": path, "pattern": "<title"}
    yield "files/write", {"path": path, "content": html + "<!--mark-->"}
    yield "files/patch", {"path": path, "edits": [{"old": "<!--mark-->", "new": "<!--mark-->"}]}


def median_ms(call: Callable[[], object]) -> float:
    """Warm. Each call must give something true."""
    times = []
    for _ in range(ROUNDS + 1):
        started = time.perf_counter()
        assert call()
        times.append((time.perf_counter() - started) * 1e3)
    return statistics.median(times[1:])


def through_each_interface(env: Env, chosen: Sequence[Case]) -> list[list[float]]:
    """For each case, its time through the command line, MCP on stdio and HTTP, Rust and Python."""
    listed = folder_of({"cases": json.dumps([[target, json.dumps(fields)] for target, fields in chosen])})
    in_rust = rust("calls", listed / "cases", env=env)
    runtime = Runtime(home=env["MPP_HOME"], cache=env["MPP_CACHE"])
    with stdio(SERVE, env) as client, http_server(env) as server, asyncio.Runner() as loop:
        [web] = loop.run(connect(server, env, 1))

        def times(target: str, fields: Json, micros: float) -> list[float]:
            name, text = target.replace("/", "_"), json.dumps(fields).encode()
            run = [str(MPP), "run", target, "--input", "-"]
            return [
                median_ms(lambda: subprocess.check_output(run, input=text, env=env)),
                median_ms(lambda: not client.call(name, **fields)["isError"]),
                median_ms(lambda: loop.run(web.call(name, fields))),
                micros / 1e3,
                median_ms(lambda: runtime.call(Call(target, fields)).data),
            ]

        return [times(*case, micros) for case, micros in zip(chosen, in_rust, strict=True)]


def measure(size: str, dns: int, websocket: int) -> dict[str, list[float]]:
    html = page_of(SIZES[size])
    scraped = json.dumps({"html": html, "statusCode": 200, "tier": 1})
    with site({f"{size}.html": html, "scrape": scraped}) as server:
        env = user(server)
        with Path(env["MPP_HOME"], "config.toml").open("a") as policy:
            policy.write(
                f'[approval]\n"*" = "allow"\n[packages]\nnet-scrape.settings.endpoint = "{server.url("scrape")}"\n'
            )
            policy.write(f'files.folders.work = "{folder_of({f"{size}.html": html})}"\n')
        for package in PACKAGES:
            once([MPP, "install", package, "--yes"], env)
        chosen = list(cases(server, size, html, dns, websocket))
        return dict(zip(dict(chosen), through_each_interface(env, chosen), strict=True))


def main() -> None:
    with (
        socketserver.TCPServer(("127.0.0.1", 0), Resolver) as dns,
        serve(echo, "127.0.0.1", 0, max_size=None) as sockets,
    ):
        for server in dns, sockets:
            threading.Thread(target=server.serve_forever, daemon=True).start()
        sizes = [measure(size, dns.server_address[1], sockets.socket.getsockname()[1]) for size in SIZES]
    rows = []
    for target in sizes[0]:
        columns = zip(*(times[target] for times in sizes), strict=True)
        rows.append(
            [
                f"`{target}`",
                *(" / ".join(f"{ms:.1f}" if ms < 10 else f"{ms:.0f}" for ms in cell) for cell in columns),
            ]
        )
    table(["ms at 10 KB / 100 KB / 1 MB", "Command line", "MCP, stdio", "MCP, HTTP", "Rust", "Python"], rows)


if __name__ == "__main__":
    main()
