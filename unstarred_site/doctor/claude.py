"""The key, both models and a structured reply. The two messages cost well under a cent, and count in the budget."""

from collections.abc import Iterator

from django.conf import settings

from catalog.errors import Refusal
from catalog.models import Repo
from librarian.claude import client
from librarian.claude.budget import OverBudget
from librarian.fingerprints import prompt
from librarian.fingerprints.run import NO_BATCHES
from librarian.models import Role
from unstarred_site.doctor.findings import Finding, State, attempt

ADVICE = {  # By what Anthropic's message mentions, the first that fits.
    "anthropic-workspace-id": "This key belongs to no workspace. Set ANTHROPIC_WORKSPACE_ID to the id of one.",
    "credit balance": "Buy credits in Anthropic's console.",
    "spend limit": "Raise the spend limit in Anthropic's console, or wait for the next month.",
    "API key": "Make a new key in Anthropic's console, put it in ANTHROPIC_API_KEY, and restart.",
    "could not be reached": "Check the network and ANTHROPIC_BASE_URL. Behind a proxy, set HTTPS_PROXY.",
    "model": "Set {} to a model that this key may use.",
}


def findings() -> Iterator[Finding]:
    if not settings.ANTHROPIC_API_KEY:
        yield Finding("Anthropic key", State.OFF, "ANTHROPIC_API_KEY is not set.")
        return
    checks = [
        ("Anthropic key", _key, ""),
        ("Chat model", _chat, "UNSTARRED_CLAUDE_CHAT_MODEL"),
        ("Fingerprint model", _structured_reply, "UNSTARRED_CLAUDE_FINGERPRINT_MODEL"),
    ]
    for name, call, setting in checks:
        yield (finding := attempt(name, call, lambda refusal: _advice(refusal).format(setting)))  # noqa: B023
        if call is _key and finding.state == State.FAILED:
            return


def _key() -> str:
    try:
        with client.calling() as api:
            api.messages.batches.list(limit=1)
    except client.Failed as failure:
        if failure.claude_status not in NO_BATCHES:
            raise
        return "This server has no batches, so fingerprints are made one by one."
    return "It is accepted, and may list batches."


def _chat() -> str:
    body = client.request(settings.CLAUDE_CHAT_MODEL, max_tokens=16, messages=[{"role": "user", "content": "Say hi."}])
    client.ask(Role.LIBRARIAN, None, body)
    return f"{settings.CLAUDE_CHAT_MODEL} answers."


def _structured_reply() -> str:
    body = prompt.request(Repo(full_name="example/find", language="C"), "A command that finds files by their names.")
    text = client.text_of(client.ask(Role.FINGERPRINT, None, body))
    try:
        prompt.parse(text)
    except ValueError:
        raise Refusal(f"The model's reply is not the JSON that was asked for: {text[:100]!r}") from None
    return f"{settings.CLAUDE_FINGERPRINT_MODEL} gives a structured reply."


def _advice(refusal: Refusal) -> str:
    if isinstance(refusal, OverBudget):
        return "Raise UNSTARRED_CLAUDE_DAILY_BUDGET or UNSTARRED_CLAUDE_PERSON_BUDGET, or check again tomorrow."
    return next((advice for words, advice in ADVICE.items() if words in str(refusal)), "Check again in a few minutes.")
