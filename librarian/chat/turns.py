"""Asking and answering. Claude is asked at most once a turn, and whenever it can't answer, the parser does."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from catalog.errors import Refusal
from catalog.jobs.locks import is_locked, lock, try_lock
from librarian.chat.dialogue import Dialogue
from librarian.chat.tools import CARDS
from librarian.claude import client
from librarian.claude.budget import Person, Unavailable
from librarian.models import Conversation, Turn
from librarian.search.display import display
from librarian.search.forms import BadQuery, query_from
from librarian.search.parser import parse
from librarian.search.query import Query
from librarian.search.results import load, search
from recommender.feedback.visitors import visitor_of
from recommender.picks import Visitor

MAX_TURNS = 30
INTERRUPTED = "Claude's answer was interrupted."
ANSWER = ["by", "answer", "notes", "query", "repo_ids", "returned", "messages", "binding"]


@transaction.atomic
def ask(conversation: Conversation, question: str) -> Turn:
    conversation.title = conversation.title or Truncator(question).chars(80)
    conversation.save()  # Which also locks it while its turns are counted.
    if conversation.turns.count() >= MAX_TURNS:
        raise Refusal(f"A conversation holds {MAX_TURNS} questions. Start a new one.")
    return conversation.turns.create(question=question)


@transaction.atomic
def apply_filters(conversation: Conversation, query: Query, user: Person) -> Turn | None:
    """A turn that runs them, unless the last one did, as after a double click."""
    lock(f"conversation {conversation.pk}")
    question, last = " · ".join(display(query).chips) or "No filters", conversation.turns.last()
    if last and (last.by, last.question) == (Turn.By.FILTERS, question):
        return None
    turn = ask(conversation, question)
    _run(turn, query, visitor_of(user), Turn.By.FILTERS)
    _store(turn)
    return turn


def answer(turn: Turn, user: Person) -> Iterator[str]:
    """Yields Claude's words as they come. Afterwards it is answered, unless another request is at it or an earlier one.

    Whoever answers holds the conversation's lock, which ends with their process. So a turn that is claimed while the
    lock is free was interrupted.
    """
    if turn.by:
        return
    with try_lock(_answering(turn.conversation_id)) as taken:
        if taken:
            for earlier in turn.conversation.turns.filter(by="", pk__lt=turn.pk):  # A follow-up builds on them.
                deque(_answer(earlier, user), maxlen=0)
            with suppress(Turn.DoesNotExist):
                turn.refresh_from_db()
                if not turn.by:
                    yield from _answer(turn, user)


def _answer(turn: Turn, user: Person) -> Iterator[str]:
    earlier = list(turn.conversation.turns.filter(pk__lt=turn.pk))
    visitor = visitor_of(user)
    why_not = INTERRUPTED if turn.claimed_at else client.why_not(user)
    try:
        if not why_not:
            _claim(turn)
            yield from Dialogue(turn, earlier, user, visitor).answer()
    except Unavailable as unavailable:
        why_not = str(unavailable)
    if why_not:
        _parse(turn, earlier, visitor)
        turn.notes = [why_not, *turn.notes] if why_not != client.why_not(user) else turn.notes
    _store(turn)


@transaction.atomic
def _claim(turn: Turn) -> None:
    """Each open stream holds one of the web server's threads, so streams may take only half of a process's."""
    lock("turns")
    claimed = Turn.objects.filter(by="", claimed_at__isnull=False).values_list("conversation", flat=True)
    if sum(is_locked(_answering(each)) for each in claimed) >= settings.WEB_THREADS // 2:
        raise Unavailable("Claude is busy with other visitors.")
    Turn.objects.filter(pk=turn.pk).update(claimed_at=timezone.now())


def _answering(conversation_id: UUID) -> str:
    return f"answering {conversation_id}"


def _parse(turn: Turn, earlier: Sequence[Turn], visitor: Visitor) -> None:
    previous = next((query_from(each.query) for each in reversed(earlier) if each.query), Query())
    shown = next((each.repo_ids for each in reversed(earlier) if each.repo_ids), [])
    try:
        _run(turn, parse(turn.question, previous, load(shown, visitor, previous)), visitor, Turn.By.PARSER)
    except BadQuery as bad:
        turn.by, turn.answer = Turn.By.PARSER, str(bad)


def _run(turn: Turn, query: Query, visitor: Visitor, by: Turn.By) -> None:
    results = search(query, visitor, CARDS)
    turn.by, turn.query, turn.notes = by, results.query.params(), list(results.notes)
    turn.repo_ids = [repo.pk for repo in results.repos]
    turn.returned = [*map(str, results.repos), *results.query.like, *results.query.unlike]


def _store(turn: Turn) -> None:
    """The first answer stands, and a conversation that was deleted meanwhile stays deleted."""
    Turn.objects.filter(pk=turn.pk, by="").update(**{field: getattr(turn, field) for field in ANSWER})
