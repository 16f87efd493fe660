"""A shelf's view, dial and filters: kept in its address, and remembered for a person's own shelf."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import personal
from catalog.errors import Refusal
from recommender.feedback import preferences
from recommender.views.forms import ShelfForm, complaint

REMEMBERED = ("adventure", *ShelfForm.FILTERS)


@require_POST
@personal
def remember(request: HttpRequest, user: User) -> HttpResponse:
    """What they set with the controls. A link that filters the shelf, such as a topic's, lasts only for that page."""
    controls = {} if "clear" in request.POST else chosen(request.POST, *REMEMBERED)
    checked_shelf(controls)
    preferences.set_controls(user, controls)
    return redirect(reverse("home", query=chosen(request.POST, "view", "interest") | controls))


def remembered(user: User) -> dict[str, str]:
    """Less any value that shelves have since ceased to take, which would shut them out of their own."""
    controls = preferences.of(user).controls
    refused = ShelfForm(controls).errors if controls else {}
    return {name: value for name, value in controls.items() if name not in refused}


def chosen(query: Mapping[str, Any], *names: str) -> dict[str, str]:
    """Those of these parameters that differ from what a form sends for an untouched control."""
    return {name: query[name] for name in names if query.get(name, "") not in ("", ShelfForm.DEFAULTS.get(name))}


def carried(query: QueryDict) -> QueryDict:
    """What stays in the address when a pick is added or removed."""
    kept = QueryDict(mutable=True)
    kept.update(chosen(query, "view", *REMEMBERED))
    return kept


def shortened(query: QueryDict) -> QueryDict:
    """So that addresses stay fit to share."""
    short = query.copy()
    for name in query.keys() - chosen(query, *query):
        del short[name]
    return short


def checked_shelf(query: Mapping[str, Any]) -> ShelfForm:
    form = ShelfForm(query)
    if not form.is_valid():
        raise Refusal(f"That asks for something that a shelf doesn't have. {complaint(form)}")
    return form
