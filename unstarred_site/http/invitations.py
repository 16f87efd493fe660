"""The operator's list of friends, and the page that a friend's link opens."""

from urllib.parse import urljoin

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from accounts import invitations
from accounts.access import personal
from accounts.people import account_of
from catalog.errors import Refusal

SIGNED_IN_SECONDS = 365 * 24 * 3600  # A friend has no password with which to come back.


@require_http_methods(["GET", "HEAD", "POST"])
@personal
def friends(request: HttpRequest, user: User) -> HttpResponse:
    if not user.is_superuser:
        raise PermissionDenied
    if request.method == "POST":
        try:
            friend = invitations.invite(request.POST.get("name", ""))
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect("friends")
        return redirect(f"{request.path}?link={friend.pk}")
    everybody = list(invitations.friends().select_related("account__starrer"))
    chosen = next((friend for friend in everybody if str(friend.pk) == request.GET.get("link")), None)
    context = {"friends": everybody, "chosen": chosen, "link": chosen and _link(request, chosen)}
    return render(request, "accounts/friends.html", context | {"public_url": settings.PUBLIC_URL})


@require_safe
@personal
def other_device(request: HttpRequest, user: User) -> HttpResponse:
    if not invitations.is_friend(user):
        raise PermissionDenied
    return render(request, "accounts/other_device.html", {"link": _link(request, user)})


@require_http_methods(["GET", "HEAD", "POST"])
def accept(request: HttpRequest, key: int, token: str) -> HttpResponse:
    """It takes a button, or a chat program that previews the link would use it up."""
    if not (friend := invitations.friend_with(key, token)):
        if request.user.pk == key:
            return redirect("home")
        advice = "Ask whoever sent it for a new one."
        return render(request, "error.html", {"title": "That link is used or too old", "advice": advice}, status=410)
    if request.method != "POST":
        return render(request, "accounts/invitation.html", {"friend": friend})
    auth.login(request, friend, backend="django.contrib.auth.backends.ModelBackend")
    request.session.set_expiry(SIGNED_IN_SECONDS)
    return redirect("home" if account_of(friend) else "account")


def _link(request: HttpRequest, friend: User) -> str:
    return urljoin(settings.PUBLIC_URL or request.build_absolute_uri(), invitations.link_for(friend))
