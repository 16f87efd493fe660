"""The SDK's own client calls every tool, over HTTP and over stdio."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import anyio
import httpx2
import pytest
from django.conf import settings
from django.db import connection
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from librarian.tools import DEFINITIONS
from recommender.feedback import actions
from tests.librarian.stars.conftest import friend
from unstarred_site.api import tokens

CALLS = {
    "search": {"q": "web framework in Python", "limit": 3},
    "stars": {},
    "similar": {"repo": "django/django"},
    "alternatives": {"repo": "flask"},
    "compare": {"repos": "django/django, pallets/flask"},
    "shelf": {},
    "look_up": {"repo": "fzf"},
    "corpus": {},
}
PRYING = [
    ("stars", {"text": "tumour staging"}),
    ("search", {"text": "tumour staging"}),
    ("similar", {"repo": "clinic/staging"}),
    ("compare", {"repos": "clinic/staging, django/django"}),
    ("look_up", {"repo": "clinic/staging"}),
    ("stars", {"user": "bo"}),
]


@pytest.fixture
def ann(transactional_db, served):
    """Beside her is somebody with a private star."""
    friend("bo", "repo,description\nclinic/staging,Tumour staging for oncologists")
    return friend("ann", "repo,starred_at,description\ndjango/django,2024-03-25,\nada/kiln,2023-01-01,Fires clay")


@asynccontextmanager
async def over_http(url, token, **options):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


def over_stdio(token):
    database = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{connection.settings_dict['NAME']}").geturl()
    command, *args = settings.COMMAND_LINE
    environment = {**os.environ, "DATABASE_URL": database, "UNSTARRED_TOKEN": token}
    return Client(StdioServerParameters(command=command, args=[*args, "mcp"], env=environment))


def talk(connecting, calls):
    async def run():
        async with connecting as client:
            listed = [tool.name for tool in (await client.list_tools()).tools]
            return listed, [await client.call_tool(*call) for call in calls]

    with ThreadPoolExecutor(1) as pool:  # Playwright may have left an event loop in this thread.
        return pool.submit(anyio.run, run).result()


def names(reply):
    return [each["full_name"] for each in reply["results"]]


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_every_tool_answers_and_none_reaches_anybody_elses_data(ann, live_server, transport):
    actions.mute(ann, "owner", "fastapi")
    token = tokens.issue(ann, "agent")
    connecting = over_http(live_server.url, token) if transport == "http" else over_stdio(token)
    listed, replies = talk(connecting, [*CALLS.items(), *PRYING])

    assert listed == [*CALLS] == [tool["name"] for tool in DEFINITIONS]
    assert [reply.is_error for reply in replies] == [False] * (len(replies) - 2) + [True, True]
    found = {tool: reply.structured_content for tool, reply in zip(CALLS, replies, strict=False)}
    assert json.loads(replies[0].content[0].text) == found["search"]
    assert [each["language"] for each in found["search"]["results"]] == ["Python"] * 3
    assert names(found["stars"]) == ["django/django", "ada/kiln"]
    assert found["stars"]["results"][0]["starred_on"] == "2024-03-25"
    assert names(found["compare"]) == ["django/django", "pallets/flask"]
    for tool, without in {
        "similar": "django/django",
        "alternatives": "pallets/flask",
        "shelf": "django/django",
    }.items():
        assert len(names(found[tool])) == 8 and not {without, "fastapi/fastapi"} & set(names(found[tool]))
    assert found["look_up"]["full_name"] == "junegunn/fzf" and found["corpus"]["holds_the_sample"]
    assert not any("oncologists" in reply.content[0].text for reply in replies)


def test_a_client_of_the_earlier_protocol_connects_too(transactional_db, live_server):
    token = tokens.issue(friend("ann", "ada/kiln"), "agent")
    _, [reply] = talk(over_http(live_server.url, token, mode="legacy"), [("stars", {})])
    assert names(reply.structured_content) == ["ada/kiln"]


def test_http_takes_a_token_and_no_cookie_and_holds_no_stream_open(db, client):
    user = friend("ann")
    token = {"Authorization": f"Bearer {tokens.issue(user, 'agent')}", "Accept": "application/json, text/event-stream"}
    assert user.client.post("/mcp", {}, "application/json").status_code == 401
    assert client.get("/mcp", headers=token | {"Accept": "text/event-stream"}).status_code == 405
    assert client.post("/mcp", "{", "application/json", headers=token).json()["error"]["code"] == -32700
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    listen = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "subscriptions/listen",
        "params": {"_meta": meta, "notifications": {}},
    }
    routing = {"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "subscriptions/listen"}
    assert "-32601" in client.post("/mcp", listen, "application/json", headers=token | routing).text
    user.api_tokens.all().delete()
    assert client.post("/mcp", {}, "application/json", headers=token).status_code == 401
