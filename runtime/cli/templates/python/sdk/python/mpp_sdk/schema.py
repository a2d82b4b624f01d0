"""From type annotations to JSON Schema, and from JSON to those types."""

from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def schema_of(kind: Any) -> dict[str, Any]:  # noqa: ANN401
    """Knows the scalars, `list`, `dict`, `Literal`, `X | None`, `Any`, `Annotated` and dataclasses."""
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if origin is Annotated:
        return schema_of(arguments[0]) | {"description": str(arguments[1])}
    if origin is Literal:
        return {"enum": list(arguments)}
    if present := _optional(kind):
        return {"anyOf": [schema_of(present), {"type": "null"}]}
    if origin is list:
        return {"type": "array", "items": schema_of(arguments[0] if arguments else Any)}
    if origin is dict:
        return {"type": "object", "additionalProperties": schema_of(arguments[1] if arguments else Any)}
    if is_dataclass(kind):
        hints, own = get_type_hints(kind, include_extras=True), fields(kind)
        return {
            "type": "object",
            "properties": {field.name: schema_of(hints[field.name]) for field in own},
            "required": [it.name for it in own if it.default is MISSING and it.default_factory is MISSING],
            "additionalProperties": False,
        }
    if kind is Any:
        return {}
    if kind in SCALARS:
        return {"type": SCALARS[kind]}
    raise TypeError(f"{kind} has no JSON Schema")


def build(kind: Any, value: Any) -> Any:  # noqa: ANN401
    """Gives a value that fits `schema_of(kind)` that type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if present := _optional(kind):
        return build(present, value)
    if origin is list:
        return [build(arguments[0], item) for item in value]
    if origin is dict:
        return {key: build(arguments[1], item) for key, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: build(hints[name], item) for name, item in value.items()})
    # JSON Schema counts 1.0 as an integer, and 1 as a number.
    return kind(value) if kind in (int, float) else value


def _optional(kind: Any) -> Any:  # noqa: ANN401
    """The `X` of `X | None`."""
    others = [member for member in get_args(kind) if member is not NoneType]
    return others[0] if get_origin(kind) in (Union, UnionType) and len(others) == 1 else None
