"""The runtime: the one door to packages and calls."""

from __future__ import annotations

import inspect
import json
from collections.abc import Awaitable, Callable, Coroutine
from os import PathLike
from typing import Any, Literal

from mpp import _native, _values
from mpp._call import Approver, Call, Envelope
from mpp._values import CallSummary, Listing, PackageInfo, Progress

Api = Literal["anthropic", "openai-chat", "openai-responses"]
"""A model API, for the form of its tool definitions."""


class Runtime:
    """Runs tools. Threads and tasks may share one, and no call holds the GIL while its tool runs.

    With no arguments it has ghost-browser and the default policy, and touches no file.

    Args:
        from_env: Start from the home, cache and proxies that the `mpp` command uses.
        home: The folder of installed packages, keys, `config.toml` and the audit log.
        cache: The folder for compiled code. Without one, each process compiles anew.
        policy: The text of a `config.toml`, in place of the home's.
        approver: Who to ask about calls that need approval. With nobody, they are denied.
        audit: A function that gets each call's record, or a folder for a log, in place of the home's log.
        concurrency: How many calls may run at once (128), and how many more may wait (512).
        keep_responses: Keep responses for five minutes, so that a long page's next part needs no download.

    Callbacks run on a caller's own thread or event loop. An exception in one ends that call and is raised from it.
    """

    def __init__(
        self,
        *,
        from_env: bool = False,
        home: str | PathLike[str] | None = None,
        cache: str | PathLike[str] | None = None,
        policy: str | None = None,
        approver: Approver | None = None,
        audit: Callable[[CallSummary], object] | str | PathLike[str] | None = None,
        concurrency: tuple[int, int] | None = None,
        keep_responses: bool = True,
    ) -> None:
        if inspect.iscoroutinefunction(audit):
            raise TypeError("audit cannot be an async function")
        self._approver = approver
        self._sink = audit if callable(audit) else None
        self._native = _native.Runtime(
            from_env=from_env,
            home=home,
            cache=cache,
            policy=policy,
            audit_folder=None if callable(audit) else audit,
            keep_records=callable(audit),
            concurrency=concurrency,
            keep_responses=keep_responses,
        )

    def call(self, call: Call) -> Envelope:
        """Runs one tool in a new sandbox. Its failure comes back as an envelope, and Ctrl-C stops it."""
        running = self._start(call)
        try:
            while True:
                kind, text = running.wait()
                if kind in ("ok", "error"):
                    return Envelope(kind == "ok", text)
                answer = self._tell(call, kind, text)
                if isinstance(answer, Coroutine):
                    answer.close()
                    raise TypeError("an async callback needs call_async")
                running.answer(answer is True)
        except BaseException:
            running.cancel()
            raise
        finally:
            self._deliver_records()

    async def call_async(self, call: Call) -> Envelope:
        """As `call`, for asyncio. Cancelling it stops the guest and its requests."""
        import asyncio  # It takes longer to import than all the rest, and a synchronous host has no use for it.

        events: asyncio.Queue[tuple[str, str]] = asyncio.Queue()
        loop = asyncio.get_running_loop()
        running = self._start(call)
        try:
            while True:
                running.notify(lambda event: loop.call_soon_threadsafe(events.put_nowait, event))
                kind, text = await events.get()
                if kind in ("ok", "error"):
                    return Envelope(kind == "ok", text)
                answer = self._tell(call, kind, text)
                running.answer((await answer if isinstance(answer, Awaitable) else answer) is True)
        except BaseException:
            running.cancel()
            raise
        finally:
            self._deliver_records()

    def load(self, package: bytes, key: str) -> PackageInfo:
        """Makes the bytes of a .mpp file callable in this runtime alone, if this public key signed them."""
        return _values.package_info(json.loads(self._native.load(package, key)))

    def load_builtin(self, name: str) -> PackageInfo:
        """Makes a built-in package callable in this runtime alone, with all that it asks for."""
        return _values.package_info(json.loads(self._native.load_builtin(name)))

    def packages(self) -> list[Listing]:
        """Every installed or loaded package, verified but not compiled."""
        return [_values.listing(fields) for fields in json.loads(self._native.packages())]

    def definitions(self, api: Api) -> list[Any]:
        """The tools that the policy does not deny, ready to be the `tools` of a request to that API."""
        return list(json.loads(self._native.definitions(api)))

    def _start(self, call: Call) -> _native.Running:
        asks = call.approver is not None or self._approver is not None
        listens = call.on_progress is not None
        return self._native.start(
            call.target, call._input, call._from_model, call.budget, call.caller, asks, listens
        )

    def _tell(self, call: Call, kind: str, text: str) -> object:
        if kind == "progress":
            return None if call.on_progress is None else call.on_progress(Progress(**json.loads(text)))
        approver = self._approver if call.approver is None else call.approver
        return None if approver is None else approver(_values.approval_request(json.loads(text)))

    def _deliver_records(self) -> None:
        while self._sink is not None and (record := self._native.take_record()):
            self._sink(_values.call_summary(json.loads(record)))
