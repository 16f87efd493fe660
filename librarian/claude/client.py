"""Every call to Claude goes through here, and through the budget.

Call from outside a transaction: a reservation has to be committed before the money is spent.
"""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.cache import cache

from catalog.strings import quotation
from librarian.claude import budget
from librarian.claude.budget import Person, Unavailable
from librarian.claude.prices import Tokens
from librarian.models import Role, Spend

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.types import Message

TIMEOUT = 60  # Seconds of silence.
LOSSES, PAUSE_SECONDS = 3, 600  # After so many lost replies in a row, calls pause, or an outage would spend the day.
STATUSES = {
    401: "Anthropic did not accept this site's API key.",
    429: "A limit on this site's use of Claude was reached.",
    529: "Claude is overloaded.",
}


class Failed(Unavailable):
    """The API failed. `billed` is off only where the request is known to have cost nothing."""

    def __init__(self, message: str, *, billed: bool, claude_status: int | None = None) -> None:
        super().__init__(message)
        self.billed, self.claude_status = billed, claude_status


def why_not(user: Person | None = None) -> str:
    """Why Claude is off for this visitor, or for the workers if there is none. Empty if it is on."""
    if not settings.ANTHROPIC_API_KEY:
        return "This site has no Anthropic API key."
    if user is not None and user.is_anonymous and not settings.CLAUDE_FOR_ANONYMOUS:
        return "Claude answers only people who are signed in."
    return ""


def request(model: str, *, max_tokens: int, schema: dict[str, Any] | None = None, **fields: Any) -> dict[str, Any]:
    """The body of a request, with as little thinking as the model allows. Thinking counts in `max_tokens`."""
    output: dict[str, Any] = {"format": {"type": "json_schema", "schema": schema}} if schema else {}
    if model.startswith("claude-haiku"):
        fields["thinking"] = {"type": "disabled"}
    elif model.startswith("claude-"):
        output["effort"] = "low"
    return {"model": model, "max_tokens": max_tokens, **fields} | ({"output_config": output} if output else {})


def ask(role: Role, user: Person | None, body: dict[str, Any]) -> "Message":
    """One reply, whatever its `stop_reason`. Raises Unavailable."""
    spend = _reserve(role, user, body)
    with calling(spend) as api:
        return _settled(spend, api.messages.create(**body))


def stream(role: Role, user: Person | None, body: dict[str, Any]) -> Generator[str, None, "Message"]:
    """Like `ask`, but yields the text as it arrives."""
    spend = _reserve(role, user, body)
    with calling(spend) as api, api.messages.stream(**body) as events:
        yield from events.text_stream
        return _settled(spend, events.get_final_message())


def text_of(message: "Message") -> str:
    return "".join(block.text for block in message.content if block.type == "text")


@contextmanager
def calling(spend: Spend | None = None) -> Iterator["Anthropic"]:
    """The SDK's client. Its errors become Failed, and `spend` is given back, to the site too if nothing was billed."""
    import anthropic
    import httpx2

    try:
        yield _client(settings.ANTHROPIC_API_KEY, settings.ANTHROPIC_BASE_URL, settings.ANTHROPIC_WORKSPACE_ID)
        return
    except anthropic.APIStatusError as error:
        status = error.status_code
        # An error inside a stream has status 200, and a gateway can fail after the API has done the work.
        billed = status < 400 or (status >= 500 and status not in (500, 501, 503, 529))
        ours = STATUSES.get(status, f"Claude's API failed (HTTP {status}).")
        failure = Failed(ours + _its_words(error.body), billed=billed, claude_status=status)
        failure.__cause__ = error
    except (anthropic.APIConnectionError, httpx2.TransportError) as error:
        unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        failure = Failed("Claude could not be reached.", billed=not unsent)
    except Failed as broken:
        failure = broken
    except (anthropic.APIError, ValueError, AssertionError):  # How the SDK meets bad JSON and an empty stream.
        failure = Failed("Claude's answer could not be read.", billed=True)
    if spend and failure.billed:
        budget.write_off(spend)
        cache.set(_losses_key(), cache.get(_losses_key(), 0) + 1, PAUSE_SECONDS)
    elif spend:
        budget.settle(spend, Tokens())
    raise failure


def _reserve(role: Role, user: Person | None, body: dict[str, Any]) -> Spend:
    if reason := why_not(user):
        raise Unavailable(reason)
    if cache.get(_losses_key(), 0) >= LOSSES:
        raise Failed("Claude's last answers were lost on the way. It is asked again in a few minutes.", billed=False)
    return budget.reserve(role, user, body["model"], Tokens.at_most(body).cost(body["model"]))


def _settled(spend: Spend, message: "Message") -> "Message":
    # The SDK raises nothing for a stream that ends early. Its usage is incomplete, so the reservation stands.
    if not getattr(message, "stop_reason", None) or not message.usage:
        raise Failed("Claude's answer broke off.", billed=True)
    budget.settle(spend, Tokens.used(message.usage))
    if cache.get(_losses_key()):
        cache.delete(_losses_key())
    return message


def _its_words(body: object) -> str:
    """A status alone can't tell a low credit balance from a bad request, or a spend limit from a rate limit."""
    match body:
        case {"error": {"message": words}}:
            return quotation("Anthropic says", words)
    return ""


def _losses_key() -> str:
    return f"lost-replies:{settings.ANTHROPIC_BASE_URL}"


@lru_cache
def _client(key: str, base_url: str, workspace: str) -> "Anthropic":
    import anthropic

    # The SDK's retries would pay twice after a lost reply, and sleep for as long as the server tells them to.
    return anthropic.Anthropic(
        api_key=key,
        base_url=base_url,
        max_retries=0,
        timeout=anthropic.Timeout(TIMEOUT, connect=5),
        default_headers={"anthropic-workspace-id": workspace} if workspace else {},  # The SDK sends none for a key.
    )
