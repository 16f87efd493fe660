"""Feedback, and the page on which a person finds all of theirs."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from accounts.access import go, personal, previous_page
from catalog.errors import Refusal
from catalog.models import Repo
from recommender import downloads
from recommender.feedback import actions, preferences
from recommender.models import Feed, Feedback, Mute
from recommender.serving import starting
from recommender.views.forms import PAGE_SIZE, GiveFeedbackForm, complaint

LISTS = {"saved": "Saved", "liked": "More like this", "dismissed": "Not interested", "ignored": "Muted stars"}
OUTCOMES = {
    "saved": "Saved {}.",
    "liked": "You'll see more like {}.",
    "dismissed": "You won't see {} again.",
    "ignored": "{} no longer shapes your shelf.",
    "owner": "Muted everything by {}.",
    "topic": "Muted the topic {}.",
    "subject": "Muted everything about {}. The Saved page lifts a mute.",
}


@require_POST
@personal
def give_feedback(request: Any, user: User) -> HttpResponse:
    form = GiveFeedbackForm(request.POST)
    if not form.is_valid():
        raise Refusal(complaint(form))
    kind, target, undo = (form.cleaned_data[name] for name in ("kind", "target", "undo"))
    if kind in Mute.Kind.values:
        (actions.unmute if undo else actions.mute)(user, kind, target)
    else:
        (actions.withdraw if undo else actions.give)(user, actions.repo_for(user, target), kind)
    outcome = "Undone." if undo else OUTCOMES[kind].format(target)
    card = Repo.objects.showable().named(form.cleaned_data["card"]).select_related("fingerprint").first()
    if not (request.htmx and card):
        messages.success(request, outcome)
        return go(request, previous_page(request))
    context = {"repo": card, "outcome": outcome, "entry": f"{kind}:{target}"}
    response = render(request, "components/card.html" if undo else "components/slip.html", context)
    return trigger_client_event(response, "taste-changed", after="settle")


@require_POST
@personal
def keep_start(request: HttpRequest, user: User) -> HttpResponse:
    start = starting.read(request.POST)
    actions.like_all(user, start.repos)
    preferences.add_interests(user, start.known_interests)
    messages.success(request, "These now shape your own shelf. You can take them back under Saved.")
    return redirect("home")


@require_POST
@personal
def drop_interest(request: HttpRequest, user: User) -> HttpResponse:
    preferences.remove_interest(user, request.POST.get("interest", ""))
    messages.success(request, "That interest no longer shapes your shelf.")
    return redirect("saved")


@require_safe
@personal
def list_feedback(request: HttpRequest, user: User, kind: str = "saved") -> HttpResponse:
    if kind not in LISTS:
        raise Http404
    listed = actions.saved(user) if kind == Feedback.Kind.SAVED else actions.given(user, kind)
    context = {
        "lists": LISTS,
        "kind": kind,
        "page": Paginator(listed, 2 * PAGE_SIZE).get_page(request.GET.get("page")),
        "withdrawn": actions.saved_but_withdrawn(user) if kind == Feedback.Kind.SAVED else (),
        "preferences": preferences.of(user),
        "mutes": user.mutes.order_by("kind", "name"),
        "feed": Feed.objects.filter(user=user).first(),
    }
    return render(request, "saved.html", context)


@require_safe
@personal
def download(request: HttpRequest, user: User, extension: str) -> HttpResponse:
    rows = [downloads.row(each.repo, saved_at=each.created_at) for each in actions.saved(user)]
    return downloads.download("Saved repos", extension, rows, ["saved_at"])
