"""Declaring tools, and calling them."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from typing import Any, Literal, TypeVar, get_type_hints

from .schema import build

Effect = Literal["read-only", "additive", "destructive"]
Function = TypeVar("Function", bound=Callable[[Any], Any])


@dataclass
class Tool:
    run: Callable[[Any], Any]
    effect: Effect
    takes: Any
    gives: Any

    def invoke(self, given: str) -> str:
        """From JSON text to JSON text."""
        return json.dumps(self.run(build(self.takes, json.loads(given))), default=asdict, allow_nan=False)


TOOLS: dict[str, Tool] = {}


def tool(effect: Effect) -> Callable[[Function], Function]:
    """Makes a function a tool under its own name. The first is the package's default."""

    def declare(run: Function) -> Function:
        hints = get_type_hints(run)
        gives = hints.pop("return", Any)
        if len(hints) != 1 or not is_dataclass(takes := hints.popitem()[1]):
            raise TypeError(f"{run.__name__} must take one argument, annotated with a dataclass")
        TOOLS[run.__name__] = Tool(run, effect, takes, gives)
        return run

    return declare


def call(run: Callable[[Any], Any], given: dict[str, Any]) -> Any:  # noqa: ANN401
    """Calls a tool in a test, and gives its `data`. Unlike the real host, it checks no schema."""
    return json.loads(TOOLS[run.__name__].invoke(json.dumps(given)))
