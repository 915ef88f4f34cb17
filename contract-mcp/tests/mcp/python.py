"""A server on the official Python SDK. Usage: python.py both|new stdio|PORT"""

import sys
from typing import Annotated

import anyio
from mcp import MCPError
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult
from pydantic import Field

eras, transport = sys.argv[1:]


async def refuse_initialize(context, call_next):
    if context.method == "initialize":
        raise MCPError(-32601, "Method not found")
    return await call_next(context)


middleware = [refuse_initialize] if eras == "new" else []
server = MCPServer("test", log_level="ERROR", middleware=middleware)


@server.tool()
def revision(context: Context) -> str:
    return context.protocol_version


@server.tool()
def route(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
    return f"to {region}"


@server.tool()
def picture() -> Image:
    return Image(data=b"\x89PNG\r\n\x1a\n", format="png")


@server.tool()
def in_two_steps(context: Context) -> str | InputRequiredResult:
    if context.request_state is None:
        return InputRequiredResult(request_state="half")
    return f"went on from {context.request_state}"


@server.tool()
def confirm() -> str | InputRequiredResult:
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}}
    question = ElicitRequestFormParams(message="Really?", requested_schema=schema)
    return InputRequiredResult(input_requests={"ok": ElicitRequest(params=question)})


@server.tool()
async def slow(started: str) -> str:
    await anyio.Path(started).touch()
    await anyio.sleep_forever()


if transport == "stdio":
    server.run()
else:
    server.run("streamable-http", port=int(transport))
