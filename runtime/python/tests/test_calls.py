"""Calls from threads and from asyncio, and how they are stopped."""

import asyncio
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from mpp import Call, Error, Runtime

COUNT = Call("rogue", {"do": "count"})
ENDLESS = Call("rogue", {"do": "loop"})


def test_a_page_is_read_over_https(site, cache):
    call = Call("ghost-browser/read", {"url": site.origin, "extract": ["title", "body_text"]})
    envelope = Runtime(cache=cache, policy=site.policy).call(call)
    assert envelope.data == {"title": "Tides", "body_text": "High water is at noon."}
    assert (envelope.ok, envelope.error, envelope.meta["status_code"]) == (True, None, 200)
    assert json.loads(str(envelope))["data"] == envelope.data


def test_a_failure_is_an_envelope_whose_data_raises(site, cache):
    envelope = Runtime(cache=cache).call(Call("ghost-browser", {"url": site.origin}))
    assert (envelope.ok, envelope.error.code, site.paths) == (False, "denied", [])
    with pytest.raises(Error, match=r"(?s)private address \(denied\).hint: .*allow_private"):
        _ = envelope.data


def test_each_call_has_a_new_instance(with_rogue):
    runtime = with_rogue()
    assert [runtime.call(COUNT).data for _ in range(3)] == [1, 1, 1]


def test_threads_call_side_by_side(site, cache):
    runtime, call = (
        Runtime(cache=cache, policy=site.policy),
        Call("ghost-browser", {"url": f"{site.origin}/together"}),
    )
    with ThreadPoolExecutor(2) as threads:
        assert [envelope.data["title"] for envelope in threads.map(runtime.call, [call, call])] == [
            "Tides"
        ] * 2


def test_tasks_call_side_by_side(site, cache):
    runtime, call = (
        Runtime(cache=cache, policy=site.policy),
        Call("ghost-browser", {"url": f"{site.origin}/together"}),
    )

    async def both():
        return await asyncio.gather(runtime.call_async(call), runtime.call_async(call))

    assert [envelope.data["title"] for envelope in asyncio.run(both())] == ["Tides"] * 2


def test_cancelling_a_task_stops_its_guest_and_frees_its_place(with_rogue):
    records = []
    runtime = with_rogue(audit=records.append, concurrency=(4, 0))

    async def main():
        await runtime.call_async(COUNT)
        tasks = [asyncio.create_task(runtime.call_async(ENDLESS)) for _ in range(5)]
        assert (await next(asyncio.as_completed(tasks))).error.code == "busy"
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await runtime.call_async(COUNT)

    asyncio.run(main())
    assert [record.outcome for record in records] == ["ok", "busy", *["cancelled"] * 4, "ok"]


def test_ctrl_c_stops_a_busy_guest(with_rogue):
    records = []
    runtime = with_rogue(audit=records.append)
    runtime.call(COUNT)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        runtime.call(ENDLESS)
    signal.signal(signal.SIGALRM, previous)
    assert records[-1].outcome == "cancelled"


def test_a_deadline_holds(with_rogue):
    assert with_rogue(policy='limits.timeout = "200ms"').call(ENDLESS).error.code == "timeout"


def test_progress_comes_in_order_before_the_result(site, cache):
    steps = []
    call = Call("ghost-browser/batch", {"items": [{"url": site.origin}] * 2}, on_progress=steps.append)
    assert Runtime(cache=cache, policy=site.policy).call(call).ok
    assert [(step.done, step.total) for step in steps if step.total] == [(1, 2), (2, 2)]


def test_values_that_one_side_cannot_hold_are_clear_errors(with_rogue):
    runtime = with_rogue()
    with pytest.raises(ValueError, match="JSON"):
        Call("rogue", {"do": float("nan")})
    assert runtime.call(Call("rogue", {"do": "\ud800"})).error.code == "invalid_input"
    deep = runtime.call(Call("rogue", {"do": "reply", "data": "[" * 100_000 + "]" * 100_000}))
    with pytest.raises(Error, match="invalid_output"):
        _ = deep.data


def python(script):
    prelude = "import asyncio, os, threading, mpp\nruntime, call = mpp.Runtime(), mpp.Call('missing')\n"
    return subprocess.run(
        [sys.executable, "-c", prelude + script], capture_output=True, text=True, timeout=60, check=False
    )


def test_a_fork_works_before_the_first_call_and_is_refused_after_it():
    fork = "if os.fork(): os.wait()\nelse: print(runtime.call(call).error.code); raise SystemExit\n"
    done = python(f"{fork}runtime.call(call)\n{fork}")
    assert done.stdout == "not_found\n" and "forked" in done.stderr


def test_the_interpreter_exits_cleanly_with_calls_under_way():
    done = python(
        "async def calls():\n    while True: await runtime.call_async(call)\n"
        "def blocking_calls():\n    while True: runtime.call(call)\n"
        "for work in (lambda: asyncio.run(calls()), blocking_calls):\n"
        "    threading.Thread(target=work, daemon=True).start()\n"
        "threading.Event().wait(0.3)"
    )
    assert (done.returncode, done.stderr) == (0, "")
