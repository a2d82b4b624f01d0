"""HTTP, through the host's gate."""

from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from . import host
from .error import ToolError

MAX_REDIRECTS = 10
REDIRECTS = {301, 302, 303, 307, 308}
# The headers that carry no credentials, besides If-*.
PLAIN_HEADERS = {"accept", "accept-language", "cache-control", "content-type", "range"}


def fetch(
    url: str, method: str = "GET", headers: dict[str, str] | None = None, body: bytes = b""
) -> host.Response:
    """Makes a request and follows its redirects, each of which meets the gate. Any status is a response."""
    method, headers = method.upper(), {name.lower(): value for name, value in (headers or {}).items()}
    for _ in range(MAX_REDIRECTS + 1):
        response = host.current.send(method, url, headers, body)
        if response.status not in REDIRECTS or "location" not in response.headers:
            return replace(response, url=url)
        target = urljoin(url, response.headers["location"])
        if urlsplit(target)[:2] != urlsplit(url)[:2]:
            headers = {name: value for name, value in headers.items() if _is_plain(name)}
        if (response.status == 303 and method != "HEAD") or (response.status < 303 and method == "POST"):
            method, body = "GET", b""
            headers.pop("content-type", None)
        url = target
    raise ToolError("too_many_redirects", f"more than {MAX_REDIRECTS} redirects")


def _is_plain(header: str) -> bool:
    return header in PLAIN_HEADERS or header.startswith("if-")
