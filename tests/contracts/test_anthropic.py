import time

import pytest
from django.conf import settings

from catalog.models import Repo
from librarian.claude import client
from librarian.fingerprints import prompt
from librarian.models import Role, Spend
from tests.fixtures import claude_replies as replies

BATCH_SECONDS = 900
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
TOOL = {
    "name": "count_stars",
    "description": "How many stars a repo has.",
    "input_schema": SCHEMA | {"additionalProperties": False},
    "strict": True,
}


def chat(*turns, **fields):
    messages = [{"role": ("user", "assistant")[n % 2], "content": content} for n, content in enumerate(turns)]
    return client.request(settings.CLAUDE_CHAT_MODEL, max_tokens=1000, messages=messages, **fields)


def fingerprint():
    return prompt.request(Repo(full_name="example/find"), "A command that finds files by their names.")


def streamed(body):
    pieces, stream = [], client.stream(Role.LIBRARIAN, None, body)
    try:
        while True:
            pieces.append(next(stream))
    except StopIteration as end:
        return pieces, end.value


def test_a_stream_adds_up_to_its_message_and_reports_its_tokens(with_key):
    pieces, message = streamed(chat("Count from one to ten, in words."))
    assert "".join(pieces) == client.text_of(message) != ""
    assert Spend.objects.get(settled=True).output_tokens > 0


def test_a_tool_is_called_and_its_result_is_taken(with_key):
    if with_key:
        with_key.play(replies.call("count_stars", name="a/b"), replies.Reply("It has 421."))
    question = "Use the tool to find how many stars the repo a/b has, and answer in digits."
    _, message = streamed(chat(question, tools=[TOOL]))
    [call] = [block for block in message.content if block.type == "tool_use"]
    assert (message.stop_reason, call.input) == ("tool_use", {"name": "a/b"})
    said = [block.to_dict(mode="json", exclude_none=True) for block in message.content]
    result = {"type": "tool_result", "tool_use_id": call.id, "content": "421"}
    assert "421" in client.text_of(streamed(chat(question, said, [result], tools=[TOOL]))[1])


def test_a_fingerprint_fits_its_schema(with_key):
    if with_key:
        with_key.play(replies.fingerprint())
    assert prompt.parse(client.text_of(client.ask(Role.FINGERPRINT, None, fingerprint()))).pitch


def test_an_unknown_model_is_refused_by_name(with_key):
    with pytest.raises(client.Failed, match="claude-none-0"):
        client.ask(Role.LIBRARIAN, None, chat("Hi.") | {"model": "claude-none-0"})


def test_a_batch_accepts_a_bad_item_and_errors_it_later(with_key):
    if with_key:
        with_key.play(replies.fingerprint())
        with_key.after_batch = with_key.end_batches
    items = {"good": fingerprint(), "bad": fingerprint() | {"model": "claude-none-0"}}
    deadline = time.monotonic() + BATCH_SECONDS
    with client.calling() as api:
        batch = api.messages.batches.create(requests=[{"custom_id": k, "params": v} for k, v in items.items()])
        assert batch.id in [each.id for each in api.messages.batches.list(limit=20).data]
        while api.messages.batches.retrieve(batch.id).processing_status != "ended":
            if time.monotonic() > deadline:
                pytest.skip(f"The batch {batch.id} is still running, as it may for a day.")
            time.sleep(10)
        results = {each.custom_id: each.result for each in api.messages.batches.results(batch.id)}
    assert results["bad"].type == "errored"
    assert prompt.parse(client.text_of(results["good"].message)).pitch
