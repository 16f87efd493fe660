"""Claude's answer to one turn: a bounded loop of replies and tool calls."""

import json
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from librarian.chat import prompt
from librarian.chat.tools import CARDS, GuardedToolbox
from librarian.claude import client
from librarian.claude.budget import Person, Unavailable
from librarian.dossier.words import grounding
from librarian.guard import Guard
from librarian.models import Role, Turn
from recommender.picks import Visitor

if TYPE_CHECKING:
    from anthropic.types import Message

MAX_REPLIES = 4
MAX_CALLS = 4  # In one reply.
MAX_HISTORY = 80_000  # Bytes.
MAX_SECONDS = 120
STOPS = {"refusal": "Claude declined to answer.", "tool_use": "Claude kept calling tools."}


class Dialogue:
    def __init__(self, turn: Turn, earlier: Sequence[Turn], user: Person, visitor: Visitor) -> None:
        self.turn, self.user = turn, user
        self.history, unseen = prompt.history(earlier)
        # Told once, with the first question: in the system prompt, every new star would void the history.
        self.added = [prompt.question(turn, unseen, "" if self.history else grounding(user))]
        said = " ".join(each.question for each in (*earlier, turn))
        returned = [name for each in earlier for name in each.returned]
        self.guard = Guard(said, returned)
        self.tools = GuardedToolbox(visitor, self.guard, said, returned)
        self.deadline = time.monotonic() + MAX_SECONDS

    def answer(self) -> Iterator[str]:
        """Yields the text that may be shown, then fills in the turn. Raises Unavailable, and leaves it untouched."""
        text = ""
        for sentences in self._converse():
            if sentences.strip() or (sentences and text.strip() and not text[-1].isspace()):
                text += sentences
                yield sentences
        results, turn = self.tools.results, self.turn
        cards = results.repos if results else self.tools.seen[:CARDS]
        if not (text.strip() or results or cards):
            raise Unavailable("Claude had nothing from the catalogue to say.")
        turn.by, turn.answer = Turn.By.CLAUDE, text.strip()
        turn.repo_ids, turn.returned = [repo.pk for repo in cards], self.tools.returned
        if results:
            turn.query, turn.notes = results.query.params(), list(results.notes)
        if self.guard.withheld:
            turn.notes.append("Part of the answer was left out, because it named something that no search returned.")
        turn.messages, turn.binding = json.dumps(self.added), prompt.binding()

    def _converse(self) -> Iterator[str]:
        for number in range(1, MAX_REPLIES + 1):
            message = yield from self._reply(last=number == MAX_REPLIES)
            content = [block for block in map(_echo, message.content) if block.get("text", ".").strip()]
            calls = [block for block in message.content if block.type == "tool_use"]
            if message.stop_reason != ("tool_use" if calls else "end_turn"):
                break
            if content:
                self.added.append({"role": "assistant", "content": content})
            yield self.guard.flush()
            if not calls:
                return
            if number == MAX_REPLIES or len(calls) > MAX_CALLS:
                break
            yield "\n"
            results = [
                {"type": "tool_result", "tool_use_id": call.id} | self.tools.call(call.name, call.input)
                for call in calls
            ]
            self.added.append({"role": "user", "content": results})
        raise Unavailable(STOPS.get(message.stop_reason or "", "Claude's answer was cut off."))

    def _reply(self, *, last: bool) -> Generator[str, None, "Message"]:
        messages = self.history + self.added
        if len(json.dumps(messages, ensure_ascii=False).encode()) > MAX_HISTORY:
            raise Unavailable("This conversation has grown too long for Claude, though a new one would not be.")
        with closing(client.stream(Role.LIBRARIAN, self.user, prompt.request(messages, last=last))) as reply:
            while time.monotonic() < self.deadline:
                try:
                    yield self.guard.feed(next(reply))
                except StopIteration as end:
                    return end.value
        raise Unavailable("Claude took too long.")


def _echo(block: Any) -> dict[str, Any]:
    """The block as the API sent it, without the fields that the SDK adds."""
    return block.to_dict(mode="json", exclude_none=True)
