"""With UNSTARRED_CLOSED, only people who have an account get in. A new page is closed unless it is listed here."""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.urls import is_valid_path
from rest_framework.exceptions import AuthenticationFailed

from accounts.access import to_sign_in
from unstarred_site.api.tokens import BearerToken
from unstarred_site.http.middleware import Handler

# A feed's address is a secret of its owner's, and a feed reader can't sign in.
OPEN = {"sign-in", "sign-out", "social:begin", "social:complete", "operator", "invitation", "admin-login", "feed"}
FOR_PROGRAMS = ("/api/", "/mcp")


def members_only(get_response: Handler) -> Handler:
    def middleware(request: Any) -> HttpResponse:
        if not settings.CLOSED or request.user.is_authenticated:
            return get_response(request)
        page = is_valid_path(request.path_info)
        name = page.view_name if page else ""
        if name in OPEN:
            return get_response(request)
        if request.path_info.startswith(FOR_PROGRAMS) and name != "api-docs":
            return get_response(request) if _has_token(request) else _ask_for_a_token()
        return to_sign_in(request)

    return middleware


def _has_token(request: Any) -> bool:
    with suppress(AuthenticationFailed):
        return BearerToken().authenticate(request) is not None
    return False


def _ask_for_a_token() -> HttpResponse:
    detail = "This site is closed. Send `Authorization: Bearer TOKEN`, with a token from your account page."
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
