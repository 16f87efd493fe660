"""Which pages need a sign-in, and how somebody without one is sent to get it."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

LAPSED = "You are no longer signed in, so nothing was changed. Sign in, and you will be back where you were."


def personal(view: Any) -> Any:
    """For signed-in people only, whom the view gets after the request."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return view(request, request.user, **kwargs) if request.user.is_authenticated else to_sign_in(request)

    return guarded


def to_sign_in(request: Any) -> HttpResponse:
    """Afterwards they come back with a GET, so to the page that they were on if this is a post or a part of a page."""
    if posted := request.method == "POST":
        messages.warning(request, LAPSED)
    back = previous_page(request) if posted or request.htmx else request.get_full_path()
    return go(request, redirect_to_login(back).url)


def previous_page(request: HttpRequest) -> str:
    origin = request.headers.get("Referer", "")
    return origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else resolve_url("home")


def go(request: Any, url: str) -> HttpResponse:
    """A redirect of the whole tab, even if htmx asked for only a part of the page."""
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
