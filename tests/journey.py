"""The whole product, as installed beside this Python, through each interface."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from mcp import Client, StdioServerParameters

IQ = str(Path(sys.executable).with_name("iq"))
os.environ |= {"IQ_PASSPHRASE": "four plain long words", "IQ_TOKEN": "journey"}


def iq(*arguments, typed=""):
    done = subprocess.run([IQ, *arguments], input=typed, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "zorblue" not in done.stderr
    return done.stdout


def over_http():
    command = [IQ, "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1].partition("#")[0]
            headers = {"Authorization": "Bearer journey", "Content-Type": "application/json"}
            fetch = build_opener(ProxyHandler({})).open
            assert b"<title>" in fetch(url).read()
            asked = Request(f"{url}api/ask", b'{"text": "a tower fan"}', headers)
            assert json.load(fetch(asked))["table"]["rows"]
            # The command line shares the home with the running server.
            iq("forget", "zorblue", "--yes")
            assert b"zorblue" not in fetch(Request(f"{url}api/export", None, headers)).read()
        finally:
            server.terminate()


async def over_mcp():
    server = StdioServerParameters(command=IQ, args=["mcp"], env=dict(os.environ))
    async with Client(server) as client:
        found = await client.call_tool("search", {"request": "a quiet keyboard under $80"})
        item = found.structured_content["table"]["rows"][0]["item"]
        assert "Keyboard" in item["title"]
        table = await client.call_tool(
            "compare", {"item_ids": [item["id"]], "interests": ["noise"]}
        )
        assert table.structured_content["rows"][0]["cells"][0]["evidence"]
        unclear = await client.call_tool("clarify", {"request": "Plan a trip to Paris"})
        assert unclear.structured_content["missing"]


iq("catalog", "add", "--demo")
chat = iq(typed="a blender under $100\n1\n/keep noise\n/tell I like zorblue mugs\n/profile\n")
assert "Kept for blender: noise" in chat
assert "zorblue" in iq("export")
over_http()
asyncio.run(over_mcp())
iq("import", "-", "--user", "second", typed=iq("export"))
assert "noise" in iq("profile", "--user", "second")
iq("users", "remove", "second", "--yes")
assert json.loads(iq("users", "--json")) == [{"name": "default", "encrypted": True}]
