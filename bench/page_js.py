"""page-js beside a new headless Chromium, on the React page of tests/apps. Needs chromium and npm."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from common import MPP, ROOT, Command, chart, once, scratch, site, table, user

ROUNDS = 9
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


def built_apps() -> dict[str, bytes]:
    for command in (["ci", "--ignore-scripts"], ["run", "build"]):
        subprocess.run(["npm", "--silent", *command], cwd=ROOT / "tests/apps", check=True)
    return {file.name: file.read_bytes() for file in (ROOT / "target/apps").iterdir()}


def chromium(url: str) -> Command:
    """Like page-js, it skips over timers and stops when the page rests."""
    flags = ["--headless", "--no-first-run", "--ignore-certificate-errors", f"--user-data-dir={scratch()}"]
    flags += [f"--disable-{service}" for service in QUIET] + ["--no-sandbox"] * (os.geteuid() == 0)
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"]
    return ["chromium", *flags, "--virtual-time-budget=5000", "--dump-dom", url]


def tree_mb(pid: int) -> float:
    """The proportional set size of a process and all below it, which counts shared pages once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0]) / 1024
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return own + sum(tree_mb(int(child)) for file in lists for child in file.read_text().split())
    return 0


def peak_tree_mb(command: Command, env: Mapping[str, str]) -> float:
    peak = 0.0
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, tree_mb(process.pid))
            time.sleep(0.001)
    return peak


def main() -> None:
    with site(built_apps()) as server:
        env, url = user(server), server.url("react.html")
        once([MPP, "install", "page-js", "--yes"], env)
        commands: list[Command] = [
            [MPP, "run", "page-js", "--input", json.dumps({"url": url})],
            chromium(url),
        ]
        for command in commands:
            page = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
            assert "calm today" in page and "£43.50" in page, f"{command[0]} did not render the page"

        rounds = [[once(command, env) for command in commands] for _ in range(ROUNDS)]
        ms, chromium_ms = map(statistics.median, zip(*rounds, strict=True))
        mb, chromium_mb = (max(peak_tree_mb(command, env) for _ in range(3)) for command in commands)

    rows = [
        ["Start to exit", f"{ms:.0f} ms", f"{chromium_ms:.0f} ms", f"{chromium_ms / ms:.1f} ×", "≥ 3 ×"],
        ["Peak memory", f"{mb:.0f} MB", f"{chromium_mb:.0f} MB", f"{chromium_mb / mb:.1f} ×", "≥ 4 ×"],
    ]
    table(["React page", "`mpp run page-js`", "Headless Chromium", "Ratio", "Goal"], rows)
    chart("A React page, beside Chromium", chromium_ms / ms)


if __name__ == "__main__":
    main()
