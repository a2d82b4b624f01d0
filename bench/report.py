"""Runs the benchmarks, or those named, and writes their tables and the chart into the manual."""

import json
import re
import subprocess
import sys

import matplotlib.pyplot as plot
from common import BAR, ROOT

PAGE = ROOT / "docs/performance.md"
SECTION = re.compile(r"<!-- (\w+)\.py -->\n(.*?)<!-- end -->", re.DOTALL)
HIDDEN_BAR = re.compile(f"<!-- {BAR}(.*) -->")


def refreshed(section: re.Match[str]) -> str:
    name = section[1]
    if sys.argv[1:] and name not in sys.argv[1:]:
        return section[0]
    print(f"Running {name}.py", file=sys.stderr)
    printed = subprocess.check_output([sys.executable, "-B", ROOT / f"bench/{name}.py"], text=True)
    lines = (f"<!-- {line} -->\n" if line.startswith(BAR) else line for line in printed.splitlines())
    return "\n".join([f"<!-- {name}.py -->", "", *lines, "<!-- end -->"])


def draw(bars: list[tuple[str, float]]) -> None:
    plot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "mpp"})
    figure, axes = plot.subplots(figsize=(8, 0.35 * len(bars) + 1), layout="constrained")
    cases, ratios = zip(*sorted(bars, key=lambda bar: bar[1]), strict=True)
    drawn = axes.barh(cases, [ratio - 1 for ratio in ratios], left=1, color="#2a6f97")
    axes.bar_label(drawn, [f"{ratio:.{int(ratio < 10)}f} ×" for ratio in ratios], padding=3)
    axes.set(xscale="log", xlim=(min(1, *ratios) / 2, 2 * max(ratios)), xlabel="Times faster than the peer")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    text = SECTION.sub(refreshed, PAGE.read_text())
    PAGE.write_text(text)
    draw([tuple(json.loads(bar)) for bar in HIDDEN_BAR.findall(text)])
