"""The home page and the three kinds of shelf: a signed-in person's, a login's, and one made from a few picks."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts.syncing.lookup import LookupFailed, find_starrer
from catalog.errors import Refusal
from catalog.models import Repo
from recommender import serving
from recommender.feedback import impressions
from recommender.feedback.visitors import visitor_of
from recommender.picks import Options, Visitor
from recommender.serving import starting
from recommender.serving.facets import facets
from recommender.views.forms import VIEWS, ShelfForm, complaint

SPINES = 16
TASTER = 6


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if start := starting.read(request.GET):
        visitor = Visitor(
            liked=tuple(repo.pk for repo in start.repos), hidden=frozenset(visitor_of(request.user).dismissed)
        )
        return _shelf(request, "shelves/picked.html", visitor, start=start)
    if isinstance(request.user, User):
        return _shelf(request, "shelves/own.html", visitor_of(request.user), user=request.user)
    if any(request.GET.get(field) for field in ShelfForm.base_fields):
        return _shelf(request, "shelves/picked.html", Visitor(), start=start)
    picks = serving.shelves.shelf(Visitor(), Options(limit=2 * SPINES)).picks
    context = {
        "picks": picks[:TASTER],
        "spines": [pick.repo for pick in picks],
        "facets": facets(),
        "example": starting.example_login(),
    }
    return render(request, "home.html", context)


@require_safe
def public(request: HttpRequest, login: str = "") -> HttpResponse:
    """Anybody's shelf as anybody may see it: from their public stars alone."""
    typed = login.rstrip("/") or request.GET.get("login", "")
    try:
        starrer = find_starrer(typed, request.META.get("REMOTE_ADDR"))
    except LookupFailed as failure:
        return render(request, "shelves/nobody.html", {"problem": failure, "typed": typed}, status=failure.status)
    if not login:
        return redirect("shelf", starrer.login)
    return _shelf(request, "shelves/public.html", Visitor(starrer))


def _shelf(
    request: HttpRequest, template: str, visitor: Visitor, user: User | None = None, **extra: Any
) -> HttpResponse:
    """`user` is given when it is their own shelf, whose picks are logged."""
    if (short := _shortened(request.GET)) != request.GET:
        return redirect(f"{request.path}?{short.urlencode()}".removesuffix("?"))
    form = ShelfForm(request.GET)
    if not form.is_valid():
        raise Refusal(f"This address asks for something that a shelf doesn't have. {complaint(form)}")
    theirs = serving.interests.interests(visitor)
    interest = next((each for each in theirs if each.slug == form.cleaned_data["interest"]), None)
    options = form.options(frozenset(interest.repo_ids if interest else ()))
    shelf = serving.shelves.shelf(visitor, options)
    form.offer(available := facets())
    spines = (
        interest.repo_ids[:SPINES]
        if interest
        else [*reversed(visitor.liked), *serving.interests.latest_stars(visitor, SPINES)]
    )
    context = {
        "visitor": visitor,
        "shelf": shelf,
        "public": user is None,
        "filters": form,
        "facets": available,
        "options": options,
        "views": VIEWS,
        "interests": theirs,
        "interest": interest,
        "spines": Repo.objects.showable().in_bulk(spines[:SPINES]).values(),
        "fresh": impressions.record(user, shelf) if user else set(),
    }
    return render(request, template, context | extra)


def _shortened(query: QueryDict) -> QueryDict:
    """Without what a form sends for its untouched controls, so that addresses stay fit to share."""
    short = query.copy()
    for name, value in query.items():
        if value in ("", ShelfForm.DEFAULTS.get(name)):
            del short[name]
    return short
