from datetime import timedelta
from urllib.parse import urljoin

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from social_django import views as social

from accounts import deletion, invitations, operator
from accounts.access import personal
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
@personal
def account(request: HttpRequest, user: User) -> HttpResponse:
    mine = account_of(user)
    context = {"account": mine, "starrer": starrer_of(user), "removed": deletion.removals_of(mine).exists()}
    context |= {"may_type": _may_type_a_login(user), "is_friend": invitations.is_friend(user)}
    return render(request, "accounts/account.html", context | _oauth_context(request))


@require_safe
def sync_status(request: HttpRequest) -> HttpResponse:
    """Polls itself while a sync runs. `watching` is how many stars there were when the page last asked."""
    mine = account_of(request.user)
    if mine is None:
        return HttpResponse()
    if mine.starrer is None:
        return render(request, "accounts/no_stars.html")
    sync.freshen(mine)
    running = mine.stage != Account.Stage.IDLE
    context: dict[str, object] = {"account": mine, "running": running}
    if running:
        star_list = StarList.objects.defer("seen").filter(starrer=mine.starrer).first()
        context |= {"star_list": star_list, "stars": (stars := mine.starrer.stars.count())}
        changed = mine.stage == Account.Stage.READING and request.GET.get("watching") != str(stars)
    else:
        changed = "watching" in request.GET or bool(mine.synced_at and mine.synced_at > timezone.now() - PAGE_LOAD)
    response = render(request, "accounts/sync_status.html", context)
    if changed:
        response["HX-Trigger"] = "stars-changed"
    return response


@require_POST
@personal
def sync_now(request: HttpRequest, user: User) -> HttpResponse:
    _read_again(request, user)
    return redirect("account")


@require_POST
@personal
def link(request: HttpRequest, user: User) -> HttpResponse:
    if not _may_type_a_login(user):
        raise PermissionDenied
    try:
        operator.link_to_login(user, request.POST.get("login", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("account")
    return redirect("home")


@require_POST
@personal
def rejoin(request: HttpRequest, user: User) -> HttpResponse:
    deletion.removals_of(account_of(user)).delete()
    _read_again(request, user)
    return redirect("account")


@require_POST
@personal
def delete(request: HttpRequest, user: User) -> HttpResponse:
    if "sure" not in request.POST:
        messages.error(request, "Nothing was deleted. Tick the box to confirm.")
        return redirect("account")
    deletion.delete_account(user, keep_out="keep_out" in request.POST)
    logout(request)
    messages.success(request, "Your account and its data have been deleted.")
    return redirect("home")


def _read_again(request: HttpRequest, user: User) -> None:
    if sync.queue_full(user):
        messages.success(request, "All your stars will be read again, as soon as GitHub allows.")
    else:
        messages.info(request, "Your stars are being read just now. Ask again when that is done.")


def _may_type_a_login(user: User) -> bool:
    return user.is_superuser or invitations.is_friend(user)


def _oauth_context(request: HttpRequest) -> dict[str, object]:
    site = settings.PUBLIC_URL or request.build_absolute_uri(reverse("home")).rstrip("/")
    return {
        "oauth": oauth_app() is not None,
        "github_url": settings.GITHUB_URL,
        "site": site,
        "closed": settings.CLOSED,
        "callback": urljoin(site, reverse("social:complete", args=["github"])),
    }
