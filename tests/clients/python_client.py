"""The official Python client, on both transports and versions. Arguments: the binary, a URL and its token."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth
from mcp.types import ElicitResult

BINARY, URL, TOKEN = sys.argv[1:]


async def exercise(over_http: bool, mode: str, version: str) -> None:
    answers = [ElicitResult(action="decline"), ElicitResult(action="accept")]
    totals: list[float | None] = []

    async def ask(context: object, params: object) -> ElicitResult:
        return answers.pop(0)

    async def hear(progress: float, total: float | None, message: str | None) -> None:
        totals.append(total)

    child = StdioServerParameters(command=BINARY, args=["serve"], env=dict(os.environ))
    server, auth = (URL, BearerAuth(TOKEN)) if over_http else (child, None)
    async with Client(server, mode=mode, auth=auth, elicitation_callback=ask) as client:
        assert client.protocol_version == version
        # From here on, the client checks each result against the tool's output schema.
        assert "ghost-browser_read" in [tool.name for tool in (await client.list_tools()).tools]
        page = await client.call_tool("ghost-browser_read", {"html": "<p>Ferries leave at noon.</p>"})
        assert "leave at noon" in page.structured_content["data"]["markdown"]
        tree = await client.call_tool("test_echo_tree", {"input": [1, [2]]})
        assert tree.structured_content["data"] == [1, [2]]
        assert not (await client.call_tool("mpp_capabilities")).is_error

        failure = await client.call_tool("test_error_handling")
        assert failure.is_error and failure.structured_content["error"]["code"] == "on_purpose"

        await client.call_tool("test_tool_with_progress", progress_callback=hear)
        assert 100 in totals

        can_ask = not over_http or mode == "auto"
        assert (await client.call_tool("test_streaming_elicitation")).is_error
        assert (await client.call_tool("test_streaming_elicitation")).is_error != can_ask
        assert len(answers) == (0 if can_ask else 2)


for over_http in (False, True):
    asyncio.run(exercise(over_http, "legacy", "2025-11-25"))
    asyncio.run(exercise(over_http, "auto", "2026-07-28"))
