"""A signed-in person's dossier, and anybody's public one."""

import re
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.access import personal
from accounts.syncing.lookup import LookupFailed, find_starrer
from catalog.models import Repo
from librarian.dossier import portraits
from librarian.dossier.charts import charts_of
from librarian.dossier.facts import facts_of, interests_of
from librarian.dossier.map import taste_map_of
from librarian.dossier.stars import counted
from recommender.feedback.visitors import public_visitor, visitor_of
from recommender.picks import MAX_INTEREST_STARS, NoModel, Visitor

FULL_NAME = re.compile(r"([\w.-]+/[\w.-]*[\w-])", re.ASCII)


@require_safe
@personal
def own(request: Any, user: User) -> HttpResponse:
    return _dossier(request, visitor_of(user), own=True)


@require_safe
def public(request: HttpRequest, login: str) -> HttpResponse:
    """From public stars alone: no feedback, no portrait and no paid call."""
    try:
        visitor = public_visitor(find_starrer(login, request.META.get("REMOTE_ADDR")), request.user)
    except LookupFailed as failure:
        return render(request, "shelves/nobody.html", {"problem": failure, "typed": login}, status=failure.status)
    return _dossier(request, visitor, own=False)


@require_POST
@personal
def portrait(request: Any, user: User) -> HttpResponse:
    """A post, so that no link or prefetch can spend anybody's budget."""
    visitor = visitor_of(user)
    portrait = portraits.request_portrait(user, visitor, facts_of(visitor), again="again" in request.POST)
    if not request.htmx:
        return redirect("dossier")
    return render(request, "dossier/portrait.html", _linked(portrait, visitor) | {"polling": True})


def _dossier(request: Any, visitor: Visitor, own: bool) -> HttpResponse:
    theirs = interests_of(visitor)
    facts = facts_of(visitor, theirs)
    context = {"visitor": visitor, "facts": facts, "charts": charts_of(facts), "most": MAX_INTEREST_STARS, "own": own}
    if own and facts.stars:
        context |= _linked(portraits.portrait_for(request.user, visitor, facts), visitor)
    with suppress(NoModel):
        context["taste_map"] = taste_map_of(visitor, theirs)
    return render(request, "dossier/dossier.html", context)


def _linked(portrait: portraits.ShownPortrait, visitor: Visitor) -> dict[str, Any]:
    """Its paragraphs, in pieces of text, each with the repo of theirs that it names, if any."""
    login = visitor.starrer.login.lower() if visitor.starrer else ""
    theirs = Repo.objects.showable().filter(Q(owner=login) | Exists(counted(visitor).filter(repo=OuterRef("pk"))))
    repos = {repo.full_name.lower(): repo for repo in theirs.named(*FULL_NAME.findall(portrait.text))}
    paragraphs = [FULL_NAME.split(paragraph) for paragraph in portrait.text.split("\n\n")]
    return {"portrait": portrait, "paragraphs": [[(t, repos.get(t.lower())) for t in each] for each in paragraphs]}
