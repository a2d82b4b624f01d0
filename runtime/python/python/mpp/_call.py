"""A request to run one tool once, and its answer."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from mpp._values import ApprovalRequest, Error, Progress

Approver = Callable[[ApprovalRequest], bool | Awaitable[bool]]
"""Says whether a call that the policy marks `ask` may run. Only `True` is a yes."""

_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


class Call:
    """A call of "PACKAGE/TOOL", or of "PACKAGE"'s first tool, with a JSON value as its input.

    `budget` is the most bytes that the envelope may take. `caller` is for approvals and the audit log,
    and no tool sees it. `approver` takes the place of the runtime's.
    """

    __slots__ = ("_from_model", "_input", "approver", "budget", "caller", "on_progress", "target")

    def __init__(
        self,
        target: str,
        input: object = None,
        *,
        budget: int | None = None,
        caller: str | None = None,
        approver: Approver | None = None,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> None:
        self.target = target
        self.budget = budget
        self.caller = caller
        self.approver = approver
        self.on_progress = on_progress
        self._input = "{}" if input is None else _encode(input)
        self._from_model = False

    @classmethod
    def from_model(
        cls,
        name: str,
        arguments: str | Mapping[str, object],
        *,
        budget: int | None = None,
        caller: str | None = None,
        approver: Approver | None = None,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> Call:
        """The call that a model asked for, by a name from `Runtime.definitions`.

        OpenAI gives the arguments as JSON text, and Anthropic as a mapping. The budget is 60 KB by default.
        """
        call = cls(name, budget=budget, caller=caller, approver=approver, on_progress=on_progress)
        call._input = arguments if isinstance(arguments, str) else _encode(dict(arguments))
        call._from_model = True
        return call


class Envelope:
    """A call's outcome. `str` gives its JSON, ready to be a model's tool result."""

    __slots__ = ("_fields", "_text", "ok")

    def __init__(self, ok: bool, text: str) -> None:
        self.ok = ok
        self._text = text
        self._fields: dict[str, Any] | None = None

    @property
    def data(self) -> Any:  # noqa: ANN401
        """The tool's data. If the call failed, this raises its `Error`."""
        if error := self.error:
            raise error
        return self._parsed()["data"]

    @property
    def error(self) -> Error | None:
        """Why the call failed, if it did."""
        return None if self.ok else Error(**self._parsed()["error"])

    @property
    def meta(self) -> dict[str, Any]:
        """Facts about the call, such as `elapsed_ms` and `next_offset`."""
        meta: dict[str, Any] = self._parsed()["meta"]
        return meta

    def _parsed(self) -> dict[str, Any]:
        if self._fields is None:
            try:
                self._fields = json.loads(self._text)
            except (RecursionError, ValueError) as error:
                raise Error("invalid_output", f"Python cannot hold the tool's data: {error}") from None
        return self._fields

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Envelope {self._text:.200}>"
