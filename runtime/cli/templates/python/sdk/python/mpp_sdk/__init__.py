"""Write MPP tools in Python: each is a function from one dataclass to a value that JSON can hold."""

from .error import ToolError
from .host import Host, Response, use_host
from .requests import fetch
from .storage import kv_get, kv_set, setting
from .tools import call, tool

__all__ = [
    "Host",
    "Response",
    "ToolError",
    "call",
    "fetch",
    "kv_get",
    "kv_set",
    "setting",
    "tool",
    "use_host",
]
