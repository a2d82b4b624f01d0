"""The least that an MCP client can be, so that the time is the server's."""

import asyncio
import itertools
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from common import MPP, Command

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

    def call(self, name: str, /, **arguments: object) -> Json:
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


@contextmanager
def http_server(env: Env) -> Iterator[subprocess.Popen[bytes]]:
    with running([*SERVE, "--http", "0"], env, subprocess.PIPE) as server:
        yield server


async def connect(server: subprocess.Popen[bytes], env: Env, count: int) -> list[Http]:
    assert server.stderr
    url = urlsplit(server.stderr.readline().decode().split()[-1])
    token = Path(env["MPP_HOME"], "serve/token").read_text().strip()
    return [Http(await asyncio.open_connection(url.hostname, url.port), token) for _ in range(count)]


def first_list_ms(command: Command, env: Env, least: int) -> float:
    started = time.perf_counter()
    with stdio(command, env) as client:
        assert len(client.ask("tools/list", {})["tools"]) >= least
        return (time.perf_counter() - started) * 1e3
