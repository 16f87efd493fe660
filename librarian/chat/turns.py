"""Asking and answering. Claude is asked at most once a turn, and whenever it can't answer, the parser does."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from catalog.errors import Refusal
from catalog.jobs.locks import lock
from librarian.chat.dialogue import MAX_SECONDS, Dialogue
from librarian.chat.tools import CARDS
from librarian.claude import client
from librarian.claude.budget import Person, Unavailable
from librarian.models import Conversation, Turn
from librarian.search.forms import BadQuery, query_from
from librarian.search.parser import parse
from librarian.search.query import Query
from librarian.search.results import load, search
from recommender.feedback.visitors import visitor_of
from recommender.picks import Visitor

MAX_TURNS = 30
ABANDONED = timedelta(seconds=MAX_SECONDS + client.TIMEOUT)  # No living process holds a turn for longer.
INTERRUPTED = "Claude's answer was interrupted."
ANSWER = ["by", "answer", "notes", "query", "repo_ids", "returned", "messages", "binding"]


@transaction.atomic
def ask(conversation: Conversation, question: str) -> Turn:
    conversation.title = conversation.title or Truncator(question).chars(80)
    conversation.save()  # Which also locks it while its turns are counted.
    if conversation.turns.count() >= MAX_TURNS:
        raise Refusal(f"A conversation holds {MAX_TURNS} questions. Start a new one.")
    return conversation.turns.create(question=question)


def answer_filters(turn: Turn, query: Query, user: Person) -> None:
    _run(turn, query, visitor_of(user), Turn.By.FILTERS)
    _store(turn)


def answer(turn: Turn, user: Person) -> Iterator[str]:
    """Yields Claude's words as they come. Afterwards the turn is answered, unless another request is answering it."""
    if turn.by or (turn.claimed_at and timezone.now() - turn.claimed_at < ABANDONED):
        return
    earlier = list(turn.conversation.turns.filter(pk__lt=turn.pk).exclude(by=""))
    visitor = visitor_of(user)
    why_not = INTERRUPTED if turn.claimed_at else client.why_not(user)
    try:
        if not why_not:
            if not _claim(turn):
                return
            yield from Dialogue(turn, earlier, user, visitor).answer()
    except Unavailable as unavailable:
        why_not = str(unavailable)
    except BaseException:  # The visitor left, or something broke. The next look at this turn need not wait for it.
        Turn.objects.filter(pk=turn.pk).update(claimed_at=timezone.now() - ABANDONED)
        raise
    if why_not:
        _parse(turn, earlier, visitor)
        turn.notes = [why_not, *turn.notes] if why_not != client.why_not(user) else turn.notes
    _store(turn)


@transaction.atomic
def _claim(turn: Turn) -> bool:
    """Each open stream holds one of the web server's threads, so streams may take only half of a process's."""
    lock("turns")
    now = timezone.now()
    streaming = Turn.objects.filter(by="", claimed_at__gt=now - ABANDONED).exclude(pk=turn.pk)
    # Two answers at once would each add to the history without the other's messages.
    overtaken = turn.conversation.turns.filter(pk__gt=turn.pk).exclude(binding="")
    if streaming.filter(conversation=turn.conversation).exists() or overtaken.exists():
        raise Unavailable("Claude has gone on to another question in this conversation.")
    if streaming.count() >= settings.WEB_THREADS // 2:
        raise Unavailable("Claude is busy with other visitors.")
    return bool(Turn.objects.filter(pk=turn.pk, by="", claimed_at=None).update(claimed_at=now))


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
