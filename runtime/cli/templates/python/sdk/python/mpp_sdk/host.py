"""What a tool asks of its host."""

from dataclasses import dataclass, field

from .error import ToolError


@dataclass
class Response:
    """An HTTP response. The names of its headers are in lower case."""

    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    url: str = ""


class Host:
    """The host in a native test, which has no network. Subclass it, and pass it to `use_host`."""

    def __init__(self) -> None:
        self.settings: dict[str, str] = {}
        self.store: dict[str, bytes | None] = {}

    def send(self, method: str, url: str, headers: dict[str, str], body: bytes) -> Response:
        """Makes one request, and follows no redirect."""
        raise ToolError("denied", "the test host does not allow the network")

    def setting(self, name: str) -> str | None:
        return self.settings.get(name)

    def kv_get(self, key: str) -> bytes | None:
        return self.store.get(key)

    def kv_set(self, key: str, value: bytes | None) -> None:
        self.store[key] = value


current = Host()


def use_host(host: Host) -> None:
    """Makes this the host of every later call."""
    global current
    current = host
