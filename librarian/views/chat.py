from collections import deque
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.html import escape
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import push_url

from catalog.errors import Refusal
from librarian.chat import access, turns
from librarian.claude import client
from librarian.models import Conversation, Turn
from librarian.search.display import display
from librarian.search.forms import query_from
from librarian.search.parser import EXAMPLES
from librarian.search.query import MAX_TEXT, Query
from librarian.search.results import load
from recommender.feedback.visitors import visitor_of
from recommender.picks import Visitor
from recommender.views.forms import complaint


class NotTheirs(Refusal):
    status = 404


class QuestionForm(forms.Form):
    question = forms.CharField(max_length=MAX_TEXT)


@require_http_methods(["GET", "HEAD", "POST"])
def chat(request: HttpRequest, pk: UUID | None = None) -> HttpResponse:
    conversation = _theirs(request, pk) if pk else None
    if request.method == "POST":
        return _ask(request, conversation)
    context = _context(request, conversation, list(conversation.turns.defer("messages")) if conversation else [])
    return render(request, "librarian/chat.html", context)


@require_POST
def refine(request: HttpRequest, pk: UUID) -> HttpResponse:
    conversation = _theirs(request, pk)
    query = query_from(request.POST.dict())
    access.throttle(request)
    if turn := turns.apply_filters(conversation, query, request.user):
        return _asked(request, turn)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)  # The browser stays where it is.


@require_GET
def stream(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    turn = get_object_or_404(Turn.objects.select_related("conversation"), pk=pk, conversation__in=access.owned(request))

    def events() -> Iterator[str]:
        yield "retry: 1000\n\n"  # If another request is answering, the browser comes back for the result.
        for words in turns.answer(turn, request.user):
            yield _event("words", f"<span>{escape(words)}</span>")
        if turn.by:
            yield _event("answer", render_to_string("librarian/turns.html", _shown(request, [turn]), request))

    return StreamingHttpResponse(events(), content_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


@require_POST
def delete(request: HttpRequest, pk: UUID) -> HttpResponse:
    _theirs(request, pk).delete()
    messages.success(request, "The conversation is deleted.")
    return redirect("librarian")


def _theirs(request: HttpRequest, pk: UUID) -> Conversation:
    if conversation := access.owned(request).filter(pk=pk).first():
        return conversation
    advice = (
        "It may have been deleted." if request.user.is_authenticated else "If your sign-in has ended, sign in again."
    )
    raise NotTheirs(f"You have no such conversation. {advice}")


def _ask(request: Any, conversation: Conversation | None) -> HttpResponse:
    form = QuestionForm(request.POST)
    if not form.is_valid():
        raise Refusal(complaint(form))
    access.throttle(request)
    turn = turns.ask(conversation or access.begin(request), form.cleaned_data["question"])
    if not request.htmx or client.why_not(request.user):  # Nothing to stream, or nothing to stream it to.
        deque(turns.answer(turn, request.user), maxlen=0)
    return _asked(request, turn)


def _asked(request: Any, turn: Turn) -> HttpResponse:
    url = turn.conversation.get_absolute_url()
    if not request.htmx:
        return redirect(f"{url}#turn-{turn.pk}")
    response = render(request, "librarian/asked.html", _context(request, turn.conversation, [turn]))
    return response if request.path.startswith(url) else push_url(response, url)


def _context(request: HttpRequest, conversation: Conversation | None, shown: Sequence[Turn]) -> dict[str, Any]:
    return _shown(request, shown) | {
        "conversation": conversation,
        "conversations": access.owned(request),
        "without_claude": client.why_not(request.user),
        "examples": EXAMPLES,
        "max_text": MAX_TEXT,
    }


def _shown(request: HttpRequest, shown: Sequence[Turn]) -> dict[str, Any]:
    """Each turn with its query and cards. A repo that has been dismissed or blocked since then is left out."""
    ids = [pk for turn in shown for pk in turn.repo_ids]
    own = [pk for turn in shown if turn.among_stars for pk in turn.repo_ids]
    visitor = visitor_of(request.user) if ids else Visitor()
    repos = {repo.pk: repo for repo in load(ids, visitor) + load(own, visitor, Query(starred=True))}
    return {
        "turns": [
            (
                turn,
                None if turn.query is None else display(query_from(turn.query), turn.pk),
                [repos[pk] for pk in turn.repo_ids if pk in repos],
            )
            for turn in shown
        ]
    }


def _event(name: str, html: str) -> str:
    return f"event: {name}\n" + "".join(f"data: {line}\n" for line in html.splitlines()) + "\n"
