"""The home page and the three kinds of shelf: a signed-in person's, a login's, and one made from a few picks."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from accounts.access import go
from accounts.syncing.lookup import LookupFailed, find_starrer
from catalog.models import Repo
from recommender import serving
from recommender.feedback import paging
from recommender.feedback.visitors import mute_notes, public_visitor, visitor_from, visitor_of
from recommender.picks import Options, Visitor
from recommender.serving import starting
from recommender.serving.facets import facets
from recommender.views import controls
from recommender.views.forms import VIEWS, ShelfForm

SPINES = 16
TASTER = 6


@require_safe
def home(request: Any) -> HttpResponse:
    if start := starting.read(request.GET, request):
        visitor = visitor_from(request.user, start.repos, start.seeds)
        return _shelf(request, "shelves/picked.html", visitor, start=start, public=not request.user.is_authenticated)
    if isinstance(request.user, User):
        return _own(request, request.user)
    if any(request.GET.get(field) for field in ShelfForm.base_fields):
        return _shelf(request, "shelves/picked.html", Visitor(), start=start)
    if request.htmx:  # It wants a shelf, and there is none on this page.
        return go(request, request.path)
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
    return _shelf(request, "shelves/public.html", public_visitor(starrer, request.user))


def _own(request: HttpRequest, user: User) -> HttpResponse:
    remembered, given = controls.remembered(user), controls.chosen(request.GET, *controls.REMEMBERED)
    if remembered and not given:
        return redirect(reverse("home", query=request.GET.dict() | remembered))
    in_use = bool(remembered) and given == remembered
    return _shelf(request, "shelves/own.html", visitor_of(user), owner=user, public=False, remembered=in_use)


def _shelf(request: Any, template: str, visitor: Visitor, owner: User | None = None, **extra: Any) -> HttpResponse:
    """`owner` is given when it is their own shelf, whose picks are logged."""
    if (short := controls.shortened(request.GET)) != request.GET:
        return redirect(f"{request.path}?{short.urlencode()}".removesuffix("?"))
    form = controls.checked_shelf(request.GET)
    theirs, slug = serving.interests.interests(visitor), form.cleaned_data["interest"]
    interest = next((each for each in theirs if each.slug == slug), None)
    if slug and not interest:
        if request.htmx:  # It went while they were reading it, and the page below says so.
            return go(request, request.get_full_path())
        return render(request, "shelves/no_interest.html", {"interests": theirs}, status=404)
    options = form.options(frozenset(interest.repo_ids if interest else ()))
    if owner:
        address = urlencode(controls.chosen(request.GET, "view", "interest", *controls.REMEMBERED))
        shelf, fresh = paging.read_page(owner, visitor, options, address)
    else:
        shelf, fresh = serving.shelves.shelf(visitor, options), set()
    form.offer(available := facets())
    spines = (
        interest.repo_ids[:SPINES]
        if interest
        else [*reversed(visitor.liked), *serving.interests.latest_stars(visitor, SPINES), *visitor.seeds]
    )
    context = {
        "visitor": visitor,
        "shelf": shelf,
        "public": True,
        "own": bool(owner),
        "filters": form,
        "facets": available,
        "options": options,
        "views": VIEWS,
        "interests": theirs,
        "interest": interest,
        "notes": mute_notes(visitor, options.only),
        "spines": Repo.objects.showable().in_bulk(spines[:SPINES]).values(),
        "fresh": fresh,
    }
    return render(request, template, context | extra)
