"""The real host, as a component sees it."""

from urllib.parse import quote, urlsplit

from componentize_py_types import Err
from mpp_sdk import Host, Response, ToolError
from wit_world.imports import context, kv, outgoing_handler, streams
from wit_world.imports import wasi_http_types as http

# The most that one blocking write takes.
WRITE_SIZE = 4096
READ_SIZE = 1 << 20
URL_MARKS = "%/:?@!$&'()*+,;=[]"


class WasiHost(Host):
    def send(self, method: str, url: str, headers: dict[str, str], body: bytes) -> Response:
        scheme, authority, path, query, _ = urlsplit(url)
        if not scheme or not authority:
            raise ToolError("invalid_input", f"{url!r} is not a whole URL")
        target = quote((path or "/") + ("?" + query if query else ""), safe=URL_MARKS)
        try:
            return _receive(_start(method, (scheme, authority, target), headers, body))
        except Err as error:
            cause = error.value
        if refusal := context.last_refusal(f"{scheme}://{authority}{target}"):
            raise ToolError(refusal.code, refusal.message, refusal.hint)
        raise ToolError("network", f"the request failed: {cause}")

    def setting(self, name: str) -> str | None:
        return context.setting(name)

    def kv_get(self, key: str) -> bytes | None:
        try:
            return kv.get(key)
        except Err as error:
            fault = error.value
        raise ToolError(fault.code, fault.message, fault.hint)

    def kv_set(self, key: str, value: bytes | None) -> None:
        try:
            return kv.set(key, value)
        except Err as error:
            fault = error.value
        raise ToolError(fault.code, fault.message, fault.hint)


def _start(
    method: str, url: tuple[str, str, str], headers: dict[str, str], body: bytes
) -> http.FutureIncomingResponse:
    scheme, authority, target = url
    headers = headers | ({"content-length": str(len(body))} if body else {})
    fields = http.Fields.from_list([(name, value.encode()) for name, value in headers.items()])
    request = http.OutgoingRequest(fields)
    request.set_method(http.Method_Other(method))
    known = {"https": http.Scheme_Https(), "http": http.Scheme_Http()}
    request.set_scheme(known.get(scheme, http.Scheme_Other(scheme)))
    request.set_authority(authority)
    request.set_path_with_query(target)
    outgoing = request.body()
    future = outgoing_handler.handle(request, None)
    with outgoing.write() as stream:
        for start in range(0, len(body), WRITE_SIZE):
            stream.blocking_write_and_flush(body[start : start + WRITE_SIZE])
    http.OutgoingBody.finish(outgoing, None)
    return future


def _receive(future: http.FutureIncomingResponse) -> Response:
    with future:
        with future.subscribe() as ready:
            ready.block()
        outcome = future.get().value
    if isinstance(outcome, Err):
        raise outcome
    with outcome.value as response, response.headers() as fields, response.consume() as incoming:
        headers = {name.lower(): value.decode(errors="replace") for name, value in fields.entries()}
        body = bytearray()
        with incoming.stream() as stream:
            try:
                while True:
                    body += stream.blocking_read(READ_SIZE)
            except Err as error:
                if not isinstance(error.value, streams.StreamError_Closed):
                    raise
        return Response(response.status(), bytes(body), headers)
