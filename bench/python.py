"""Calls from Python, each in a new instance, beside Extism. Needs `pip install ./runtime/python extism`."""

import asyncio
import statistics
import time
from collections.abc import Callable

from common import chart, install_echoes, table, user
from extism.extism import CompiledPlugin, Plugin
from mpp import Call, Runtime

# Returns at once, so that Extism's figure is its own cost and nothing else.
EXTISM_NO_OP = b'(module (memory (export "memory") 1) (func (export "run") (result i32) i32.const 0))'


def microseconds(*works: Callable[[], object], times: int) -> list[float]:
    """The median of each, warm. They take turns, so drift touches each alike."""

    def batch(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        for _ in range(times):
            work()
        return (time.perf_counter() - started) / times * 1e6

    rounds = [[batch(work) for work in works] for _ in range(16)][1:]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def installed_no_op() -> Runtime:
    """A runtime with a home, and so with the audit log on."""
    env = user()
    install_echoes(env, ["echo"])
    return Runtime(home=env["MPP_HOME"], cache=env["MPP_CACHE"])


def no_op(runtime: Runtime) -> None:
    compiled = CompiledPlugin(EXTISM_NO_OP, wasi=True)

    def in_extism() -> None:
        with Plugin(compiled) as plugin:
            plugin.call("run", b"{}")

    async def awaited() -> None:
        for _ in range(100):
            _ = (await runtime.call_async(Call("echo", {}))).data

    ours, theirs = microseconds(lambda: runtime.call(Call("echo", {})).data, in_extism, times=200)
    [hundred] = microseconds(lambda: asyncio.run(awaited()), times=2)
    rows = [
        [case, f"{cost:.0f} µs", f"{theirs:.0f} µs", f"{theirs / cost:.1f} ×", goal]
        for case, cost, goal in [("`call`", ours, "≥ 5 ×"), ("`call_async`", hundred / 100, "")]
    ]
    table(["No-op from Python, audit log on", "MPP", "Extism, `CompiledPlugin`", "Faster by", "Goal"], rows)
    chart("No-op from Python, beside Extism", theirs / ours)


if __name__ == "__main__":
    no_op(installed_no_op())
