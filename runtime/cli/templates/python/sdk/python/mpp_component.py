"""Exports the tools of `tool.py` as `mpp:tool/provider`. componentize-py generates `wit_world`."""

import inspect
import json
import random
import traceback

import tool  # noqa: F401
from componentize_py_types import Err
from mpp_sdk import ToolError, use_host
from mpp_sdk.schema import schema_of
from mpp_sdk.tools import TOOLS
from mpp_wasi import WasiHost
from wit_world import exports
from wit_world.exports.provider import Descriptor, Effect, Failure, Reply

use_host(WasiHost())

# Made while the component is built, so that a type with no schema fails the build.
DESCRIPTORS = [
    Descriptor(
        name=name,
        description=" ".join((inspect.getdoc(declared.run) or "").split()),
        input_schema=json.dumps(schema_of(declared.takes)),
        output_schema=json.dumps(schema_of(declared.gives)),
        effect=Effect[declared.effect.upper().replace("-", "_")],
    )
    for name, declared in TOOLS.items()
]


class Provider(exports.Provider):
    def describe(self) -> list[Descriptor]:
        return DESCRIPTORS

    def invoke(self, name: str, given: str) -> Reply:
        # Every call starts from the build's snapshot, which holds the generator's state too.
        random.seed()
        try:
            return Reply(TOOLS[name].invoke(given), None)
        except ToolError as error:
            failure = Failure(error.code, error.message, error.hint, None)
        except Exception as error:  # noqa: BLE001
            traceback.print_exc()
            failure = Failure("tool_error", f"{type(error).__name__}: {error}", None, None)
        raise Err(failure)
