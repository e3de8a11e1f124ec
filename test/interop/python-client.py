"""Calls a running `muster serve`, and starts `muster mcp`, with the official Python clients."""

import asyncio
import os
import sys
from importlib.metadata import version

import openai
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

url, node, cli = sys.argv[1:]


def check_openai():
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="unused")
    messages = [{"role": "user", "content": "héllo"}]
    assert [model.id for model in client.models.list()] == ["echo"]
    whole = client.chat.completions.create(model="echo", messages=messages)
    assert whole.choices[0].message.content == "You said: héllo"
    chunks = client.chat.completions.create(model="echo", messages=messages, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "You said: héllo"
    try:
        client.chat.completions.create(model="absent", messages=messages)
    except openai.NotFoundError as error:
        assert error.code == "agent_not_found"
    else:
        raise AssertionError("An unknown agent was accepted.")
    print(f"openai {version('openai')}: models, a completion, a stream, an error")


async def check_mcp(name, transport):
    steps = []

    async def on_progress(_progress, _total, message):
        steps.append(message)

    async with transport as (read, write, *_), ClientSession(read, write) as session:
        await session.initialize()
        assert [tool.name for tool in (await session.list_tools()).tools] == ["echo"]
        result = await session.call_tool("echo", {"input": "héllo"}, progress_callback=on_progress)
        assert result.content[0].text == "You said: héllo"
    assert "Started echo" in steps
    print(f"mcp {version('mcp')} over {name}: tools, a call, progress")


check_openai()
asyncio.run(check_mcp("HTTP", streamable_http_client(f"{url}/mcp")))
stdio = StdioServerParameters(command=node, args=[cli, "mcp", "echo"], env=dict(os.environ))
asyncio.run(check_mcp("stdio", stdio_client(stdio)))
