"""ghost-browser's whole sandboxed call beside three native extractors, for time and F1."""

import argparse
import json
import runpy
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

import rs_trafilatura
import trafilatura
from common import MPP, ROOT, chart, corpus, folder_of, rust, table, user
from resiliparse.extract.html2text import extract_plain_text

Page = Mapping[str, str]
Extractor = Callable[[Page], str | None]

ROUNDS = 3
# Each peer, and how many times faster than it the call should be.
PEERS: dict[str, tuple[Extractor, int]] = {
    "trafilatura": (lambda page: trafilatura.extract(page["html"], page["url"], include_comments=False), 5),
    "rs-trafilatura": (lambda page: rs_trafilatura.extract(page["html"], url=page["url"]).main_content, 5),
    "resiliparse": (lambda page: extract_plain_text(page["html"], main_content=True), 1),
}


def f1(name: str, pages: Sequence[Page], texts: Sequence[str]) -> str:
    """By the set's own measure, from the scorer that comes with the corpus."""
    checks = ROOT.parent / "shared/check"
    sys.path.append(str(checks))
    score = runpy.run_path(str(checks / "extraction.py"))["SCORES"][name]
    return f"{score([(text, page['text']) for text, page in zip(texts, pages, strict=True)]):.3f}"


def body_text(page: Page, env: Mapping[str, str]) -> str:
    fields = json.dumps({"html": page["html"], "base_url": page["url"], "extract": ["body_text"]})
    run = [str(MPP), "run", "ghost-browser", "--input", "-"]
    return str(json.loads(subprocess.check_output(run, input=fields.encode(), env=env))["data"]["body_text"])


def timed(extract: Extractor, page: Page) -> tuple[float, str]:
    started = time.perf_counter()
    text = extract(page)
    return (time.perf_counter() - started) * 1e3, text or ""


def measure(extract: Extractor, pages: Sequence[Page]) -> tuple[list[float], list[str]]:
    """Each page's median time and its text. As in `mpp-bench`, no page is read twice in a row."""
    rounds = [[timed(extract, page) for page in pages] for _ in range(ROUNDS)]
    times = [statistics.median(ms for ms, _ in runs) for runs in zip(*rounds, strict=True)]
    return times, [text for _, text in rounds[0]]


def compare(name: str, options: Sequence[str]) -> None:
    pages, env = corpus(name), user()
    folder = folder_of({page["id"]: page["html"] for page in pages})
    ours = [micros / 1e3 for micros in rust("pages", folder, "--rounds", str(ROUNDS), *options).values()]

    def row(reader: str, times: Sequence[float], texts: Sequence[str]) -> list[str]:
        mean, median = statistics.fmean(times), statistics.median(times)
        return [reader, f1(name, pages, texts), f"{mean:.2f} ms", f"{median:.2f} ms"]

    texts = [body_text(page, env) for page in pages]
    rows = [[*row("ghost-browser (trained on these pages)", ours, texts), "", ""]]
    for peer, (extract, goal) in PEERS.items():
        times, texts = measure(extract, pages)
        rows.append([*row(peer, times, texts), f"{sum(times) / sum(ours):.1f} ×", f"≥ {goal} ×"])
        if name == "articles":
            chart(f"An article's text, beside {peer}", sum(times) / sum(ours))
    table([f"{name}, {len(pages)} pages", "F1", "Mean", "Median", "Times ghost-browser's", "Goal"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--component", help="a build of ghost-browser to time in place of the built-in")
    arguments = parser.parse_args()
    for name in ("articles", "mixed"):
        compare(name, ["--component", arguments.component] if arguments.component else [])
