"""What the benchmarks share: the binaries, the corpus, a site on loopback, and timing of whole processes."""

import gzip
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MPP = ROOT / "target/release/mpp"
BENCH = ROOT / "target/release/mpp-bench"
SCRATCH = tempfile.TemporaryDirectory(prefix="mpp-bench-")
BAR = "bar: "

Command = Sequence[str | Path]


def scratch() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def corpus(name: str) -> list[dict[str, str]]:
    """The pages of `articles` or `mixed`, each with its id, url, html and text."""
    with gzip.open(ROOT.parent / "shared/corpus" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def page_of(size: int) -> str:
    """The corpus page whose size is closest."""
    pages = (page["html"] for name in ("articles", "mixed") for page in corpus(name))
    return min(pages, key=lambda html: abs(len(html.encode()) - size))


def install_echoes(env: Mapping[str, str], names: Sequence[str]) -> None:
    """Installs the tool that does nothing under each name."""
    component = rust("echo")
    once([MPP, "keygen", "author"], env)

    def install(name: str) -> None:
        project = folder_of({"mpp.toml": f'[package]\nname = "{name}"\nversion = "1.0.0"\n'})
        signed: Command = ["--sign", "--key", "author", "--out", project / "echo.mpp"]
        once([MPP, "pack", project, "--component", component, *signed], env)
        once([MPP, "install", project / "echo.mpp", "--yes"], env)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(install, names))


def folder_of(files: Mapping[str, str | bytes]) -> Path:
    folder = scratch()
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def rust(*arguments: str | Path, cores: str | None = None, env: Mapping[str, str] | None = None) -> Any:  # noqa: ANN401
    """What `mpp-bench` prints, on the given cores or all."""
    pinned = ["taskset", "-c", cores] if cores else []
    return json.loads(subprocess.check_output([*pinned, BENCH, *arguments], env=env))


@dataclass
class Site:
    host: str
    ca: Path

    def url(self, name: str) -> str:
        return f"https://{self.host}/{name}"


@contextmanager
def site(files: Mapping[str, str | bytes]) -> Iterator[Site]:
    """Serves the files as HTML, over HTTPS on loopback."""
    command: Command = [BENCH, "site", folder_of(files)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        about = json.loads(server.stdout.readline())
        yield Site(about["host"], folder_of({"ca.pem": about["ca"]}) / "ca.pem")


def user(reaching: Site | None = None) -> dict[str, str]:
    """The environment of a user with a new home, whose policy trusts the site and keeps tools on loopback."""
    home = scratch()
    if reaching:
        policy = (
            f'[network]\nca_files = ["{reaching.ca}"]\nallow = ["localhost"]\nallow_private = ["localhost"]\n'
        )
        (home / "config.toml").write_text(policy)
    cache = os.environ.get("MPP_CACHE", f"{SCRATCH.name}/cache")
    return {"PATH": os.environ["PATH"], "HOME": str(home), "MPP_HOME": str(home), "MPP_CACHE": cache}


@dataclass
class Cost:
    ms: float
    mb: float


def once(command: Command, env: Mapping[str, str]) -> float:
    """The milliseconds that a process takes from start to exit. It must succeed."""
    started = time.perf_counter()
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - started) * 1e3


def peak_mb(command: Command, env: Mapping[str, str]) -> float:
    """By GNU time, since a child of Python would start with Python's own peak."""
    timed: Command = ["/usr/bin/time", "-f", "%M", *command]
    done = subprocess.run(timed, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) / 1024


def race(commands: Sequence[Command], env: Mapping[str, str], rounds: int = 41) -> list[Cost]:
    """Each command's median time and peak memory, warm. They take turns, so drift touches each alike."""
    times = [[once(command, env) for command in commands] for _ in range(rounds + 1)][1:]
    medians = map(statistics.median, zip(*times, strict=True))
    return [Cost(ms, peak_mb(command, env)) for ms, command in zip(medians, commands, strict=True)]


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def chart(case: str, times_faster: float) -> None:
    """Gives the manual's chart a bar."""
    print(f"{BAR}{json.dumps([case, round(times_faster, 2)])}")
