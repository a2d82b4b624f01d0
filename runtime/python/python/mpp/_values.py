"""What the runtime tells its host."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal


class Error(Exception):
    """What went wrong, and what to do about it. Match on `code`, such as "denied" or "timeout"."""

    def __init__(self, code: str, message: str, hint: str | None = None) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} ({self.code})" + (f"\nhint: {self.hint}" if self.hint else "")


@dataclass(frozen=True)
class Tool:
    """One tool of a package, with its own schemas."""

    name: str
    description: str
    effect: Literal["read-only", "additive", "destructive"]
    input_schema: Any
    output_schema: Any = None


@dataclass(frozen=True)
class PackageInfo:
    """A verified package. `access` has each thing that it may do, in words that follow "It may"."""

    name: str
    version: str
    digest: str
    key: str
    access: list[str]
    tools: list[Tool]


@dataclass(frozen=True)
class Listing:
    """One name, with its package or the reason why that cannot run."""

    name: str
    source: str
    package: PackageInfo | None
    error: Error | None


@dataclass(frozen=True)
class ApprovalRequest:
    """A call that waits for a yes. `input` is the JSON text that the tool would get."""

    package: PackageInfo
    tool: Tool
    input: str
    caller: str | None


@dataclass(frozen=True)
class Progress:
    """How far a call has come."""

    done: int
    total: int | None
    message: str | None


@dataclass(frozen=True)
class CallSummary:
    """What one call did, with no bodies, query strings or secrets. `outcome` is "ok" or a code."""

    target: str
    outcome: str
    elapsed_us: int
    caller: str | None
    digest: str | None
    origins: list[str]
    denials: list[Error]


def package_info(fields: dict[str, Any]) -> PackageInfo:
    tools = [Tool(**tool) for tool in fields.pop("tools")]
    return PackageInfo(**fields, tools=tools)


def listing(fields: dict[str, Any]) -> Listing:
    package, error = fields["package"], fields["error"]
    return Listing(
        fields["name"], fields["source"], package and package_info(package), error and Error(**error)
    )


def approval_request(fields: dict[str, Any]) -> ApprovalRequest:
    return ApprovalRequest(
        package_info(fields["package"]), Tool(**fields["tool"]), fields["input"], fields["caller"]
    )


def call_summary(fields: dict[str, Any]) -> CallSummary:
    return CallSummary(
        fields["target"],
        fields["outcome"],
        fields["elapsed_us"],
        fields.get("caller"),
        fields.get("digest"),
        fields.get("origins", []),
        [Error(**denial) for denial in fields.get("denials", [])],
    )
