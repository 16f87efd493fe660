"""A one-time link that signs in whoever has a shell on the server, so that a laptop needs no OAuth app."""

import secrets
from hashlib import sha256
from urllib.parse import urljoin

from django.contrib import admin, auth, messages
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET

from accounts.operator import USERNAME, link_to_token_owner

VALID_SECONDS = 24 * 3600


def new_link(site_url: str) -> str:
    """Any earlier link stops working."""
    token = secrets.token_urlsafe(24)
    cache.delete(cache.get("operator:latest", "operator:latest"))
    cache.set_many({"operator:latest": _key(token), _key(token): True}, VALID_SECONDS)
    return urljoin(site_url, reverse("operator", args=[token]))


@require_GET
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    # Of two requests at once, only one deletes the entry.
    if cache.get(_key(token)) and cache.delete(_key(token)):
        rights = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
        user, _ = User.objects.get_or_create(username=USERNAME, defaults=rights)
        auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        link_to_token_owner(user)
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or has expired. `unstarred operator_link` prints a new one.")
    return redirect("home")


def admin_login(request: HttpRequest) -> HttpResponse:
    """Django's form, only where `createsuperuser` has given somebody a password."""
    if request.user.is_staff or any(user.has_usable_password() for user in User.objects.filter(is_staff=True)):
        return admin.site.login(request)
    advice = "It has no password. On the server, “unstarred operator_link” prints a link that signs you in."
    return render(request, "error.html", {"title": "The admin is for whoever runs this site", "advice": advice})


def _key(token: str) -> str:
    return f"operator:{sha256(token.encode()).hexdigest()}"
