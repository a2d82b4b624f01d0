"""Installing from a large index beside a small one, and running and serving with many packages installed."""

import argparse
import hashlib
import io
import json
import statistics
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clients import FETCH, SERVE, Env, first_list_ms, running
from common import MPP, Command, once, rust, scratch, table, user
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

PUBLISHER = Ed25519PrivateKey.generate()
TOOLS = [{"name": "echo", "description": "Returns its input.", "effect": "read-only", "input_schema": {}}]
ROUNDS = 21


def package(name: str, component: bytes) -> bytes:
    """Made here as docs/format.md says, since 10,000 runs of `mpp pack` would take minutes."""
    manifest = (
        f'[package]\nname = "{name}"\nversion = "1.0.0"\n'
        f'description = "Returns its input, as one of the many packages of a large registry"\n'
    ).encode()
    block = (
        f"mpp-package 0001\nkey-id {'bench':64}\nkey {PUBLISHER.public_key().public_bytes_raw().hex()}\n"
        f"manifest {hashlib.sha256(manifest).hexdigest()}\nsignature {'0' * 128}"
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mpp.toml", manifest)
        archive.writestr("component.wasm", component)
        archive.writestr("tools.json", json.dumps(TOOLS))
        archive.comment = block.encode()
    signed = file.getvalue()[:-128]
    return signed + PUBLISHER.sign(b"mpp-package-v1\0" + hashlib.sha256(signed).digest()).hex().encode()


def registry(folder: Path, operator: Env, packages: int, real: int) -> None:
    """Publishes `echo-0` and on. Those past the first `real` are never installed, and have no code."""
    files, component = scratch(), Path(rust("echo")).read_bytes()
    names = [f"echo-{number}" for number in range(packages)]
    for number, name in enumerate(names):
        (files / name).write_bytes(package(name, component if number < real else b""))
    once([MPP, "registry", "init", folder, "--key", "registry"], operator)
    publish: Command = [MPP, "publish", *names, "--to", folder, "--key", "registry"]
    subprocess.run(publish, env=operator, cwd=files, check=True, capture_output=True)


@contextmanager
def hosted(folder: Path) -> Iterator[str]:
    command: Command = [sys.executable, "-um", "http.server", "0", "--bind", "127.0.0.1", "-d", folder]
    with running(command, user(), subprocess.DEVNULL) as server:
        assert server.stdout
        yield server.stdout.readline().decode().partition("(")[2].partition(")")[0]


def member(location: str, key: Path) -> Env:
    env = user()
    once([MPP, "registry", "add", "team", location, "--trust", key], env)
    return env


def medians(rounds: list[list[float]]) -> list[float]:
    """Without the first round, which compiles."""
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def row(case: str, many: float, few: float, goal: str) -> list[str]:
    return [case, f"{many:.1f} ms", f"{few:.1f} ms", f"{many / few:.2f} ×", goal]


def installs(case: str, root: str, key: Path) -> list[str]:
    """Each in a new home, so that no shard is kept from before."""
    install: Command = [MPP, "install", "echo-0"]
    sizes = ["large", "small"]
    many, few = medians([[once(install, member(root + size, key)) for size in sizes] for _ in range(ROUNDS)])
    return row(case, many, few, "≤ 2 ×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--published", type=int, default=10_000)
    parser.add_argument("--installed", type=int, default=500)
    options = parser.parse_args()

    operator, root = user(), scratch()
    once([MPP, "keygen", "registry"], operator)
    key = Path(operator["MPP_HOME"], "keys/registry.pub")
    registry(root / "large", operator, options.published, options.installed)
    registry(root / "small", operator, 10, 1)
    with hosted(root) as url:
        rows = [installs("From a folder", f"{root}/", key), installs("Over HTTP on loopback", url, key)]
    table(["`install`", f"{options.published:,} published", "10 published", "Ratio", "Goal"], rows)

    crowded, sparse = (member(str(root / "large"), key) for _ in range(2))
    for env, count in (crowded, options.installed), (sparse, 1):
        for number in range(count):
            once([MPP, "install", f"echo-{number}"], env)
    run: Command = [MPP, "run", "echo-0"]
    runs = medians([[once(run, env) for env in (crowded, sparse)] for _ in range(5 * ROUNDS)])
    servers = [(SERVE, crowded, options.installed), (FETCH, user(), 1)]
    lists = medians([[first_list_ms(*server) for server in servers] for _ in range(4)])
    rows = [
        row("`run`, beside a home with one", runs[0], runs[1], "no slower"),
        row("`serve` to its first list, beside mcp-server-fetch", lists[0], lists[1], "< 1 ×"),
    ]
    table([f"{options.installed} installed", "MPP", "Peer", "Ratio", "Goal"], rows)


if __name__ == "__main__":
    main()
