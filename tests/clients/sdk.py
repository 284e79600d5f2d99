"""Makes each call in a file over stdio and then HTTP, and prints the results one a line."""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client


async def call_all(client: Client, calls: list[dict[str, Any]]) -> None:
    async with client:
        await client.list_tools()
        for call in calls:
            result = await client.call_tool(call["name"], call["arguments"])
            print(json.dumps(result.structured_content))


async def main(program: str, url: str, key: str, calls: list[dict[str, Any]]) -> None:
    home = {"CLIPLOG_HOME": os.environ["CLIPLOG_HOME"]}
    server = StdioServerParameters(command=program, args=["mcp"], env=home)
    await call_all(Client(stdio_client(server)), calls)
    async with httpx2.AsyncClient(headers={"x-api-key": key}) as http:
        await call_all(Client(streamable_http_client(url, http_client=http)), calls)


asyncio.run(main(sys.argv[1], sys.argv[2], sys.argv[3], json.loads(Path(sys.argv[4]).read_bytes())))
