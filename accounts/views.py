from datetime import timedelta
from typing import cast
from urllib.parse import urljoin

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from social_django import views as social

from accounts import deletion, operator
from accounts.models import Account
from accounts.people import account_of, starrer_of
from accounts.syncing import sync
from catalog.errors import Refusal
from catalog.github.credentials import oauth_app
from catalog.models import StarList

PAGE_LOAD = timedelta(seconds=5)  # A sync can end between the making of a page and its first poll.


@require_safe
def sign_in(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/sign_in.html", _oauth_context(request) | {"next": request.GET.get("next", "")})


def complete_sign_in(request: HttpRequest, backend: str) -> HttpResponse:
    """The library would join the GitHub account to the operator's, and so give it the operator's rights."""
    if was_local := isinstance(request.user, User) and not request.user.social_auth.exists():
        request.user = AnonymousUser()
    response: HttpResponse = social.complete(request, backend)
    if was_local and request.user.is_authenticated and not request.user.is_staff:
        advice = "`unstarred operator_link` signs you in as admin again."
        messages.info(request, f"You are now signed in with your GitHub account, which is not an admin. {advice}")
    return response


@require_safe
@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    mine = account_of(request.user)
    context = {"account": mine, "starrer": starrer_of(request.user), "removed": deletion.removals_of(mine).exists()}
    return render(request, "accounts/account.html", context | _oauth_context(request))


@require_safe
@never_cache
def sync_status(request: HttpRequest) -> HttpResponse:
    """Polls itself while a sync runs. `watching` says that the page has seen it running."""
    mine = account_of(request.user)
    if mine is None or mine.starrer is None:
        return HttpResponse()
    sync.freshen(mine)
    running = mine.stage != Account.Stage.IDLE
    context = {"account": mine, "running": running}
    if running:
        star_list = StarList.objects.defer("seen").filter(starrer=mine.starrer).first()
        context |= {"star_list": star_list, "stars": mine.starrer.stars.count()}
    response = render(request, "accounts/sync_status.html", context)
    just_ended = mine.synced_at and mine.synced_at > timezone.now() - PAGE_LOAD
    if not running and ("watching" in request.GET or just_ended):
        response["HX-Trigger"] = "stars-changed"
    return response


@require_POST
@login_required
def sync_now(request: HttpRequest) -> HttpResponse:
    sync.queue_full(cast(User, request.user))
    return redirect("account")


@require_POST
@login_required
def link(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    try:
        operator.link_to_login(cast(User, request.user), request.POST.get("login", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("account")
    return redirect("home")


@require_POST
@login_required
def rejoin(request: HttpRequest) -> HttpResponse:
    deletion.removals_of(account_of(request.user)).delete()
    return sync_now(request)


@require_POST
@login_required
def delete(request: HttpRequest) -> HttpResponse:
    if "sure" not in request.POST:
        messages.error(request, "Nothing was deleted. Tick the box to confirm.")
        return redirect("account")
    deletion.delete_account(cast(User, request.user), keep_out="keep_out" in request.POST)
    logout(request)
    messages.success(request, "Your account and its data have been deleted.")
    return redirect("home")


def _oauth_context(request: HttpRequest) -> dict[str, object]:
    site = settings.PUBLIC_URL or request.build_absolute_uri(reverse("home")).rstrip("/")
    return {
        "oauth": oauth_app() is not None,
        "github_url": settings.GITHUB_URL,
        "site": site,
        "callback": urljoin(site, reverse("social:complete", args=["github"])),
    }
