"""`files/search` beside ripgrep on one thread, on the sources of the crates that cargo has downloaded."""

import json
import os
import subprocess
from pathlib import Path

from common import MPP, Command, once, race, table, user

PATTERNS = ["fn poll_shutdown", r"unsafe impl<\w+> Sync for \w+Guard"]


def compare(name: str, tree: Path) -> list[list[str]]:
    env, rows = user(), []
    Path(env["MPP_HOME"], "config.toml").write_text(f'packages.files.folders.work = "{tree}"')
    once([MPP, "install", "files", "--yes"], env)
    files = subprocess.check_output(["rg", "--no-require-git", "--files", tree]).count(b"\n")
    for pattern in PATTERNS:
        fields = json.dumps({"pattern": pattern, "limit": 100_000})
        ours: Command = [MPP, "run", "files/search", "--input", fields]
        theirs: Command = ["rg", "-j1", "--no-require-git", "--line-number", pattern, tree]
        found = json.loads(subprocess.check_output(ours, env=env))["data"]["matches"]
        assert len(found) == subprocess.check_output(theirs).count(b"\n")
        mpp, rg = (cost.ms for cost in race([ours, theirs], env, rounds=5))
        rows.append(
            [f"{name}, {files:,} files", f"`{pattern}`", f"{mpp:.0f} ms", f"{rg:.0f} ms", f"{mpp / rg:.1f} ×"]
        )
    return rows


if __name__ == "__main__":
    sources = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), "registry/src")
    table(["Tree", "Pattern", "`files/search`", "`rg -j1`", "Ratio (goal ≤ 3 ×)"], compare("Crates", sources))
