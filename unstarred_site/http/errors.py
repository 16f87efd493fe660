"""Error pages. Only 403 and 404 know the visitor: the others may have neither a session nor a database."""

import sys

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.defaultfilters import filesizeformat
from django.template.loader import render_to_string


def bad_request(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return _page(request, 400, "That request can’t be read", "Check the address or what you sent, and try again.")


def unknown_host(request: HttpRequest) -> HttpResponse:
    setting = "add that name to UNSTARRED_HOSTS" if settings.PUBLIC_URL else "set UNSTARRED_URL to its address"
    title = f"This site doesn’t answer to {request.headers.get('Host', 'that name')}"
    return _page(request, 400, title, f"If you run it, {setting}, and restart it.")


def unknown_scheme(request: HttpRequest) -> HttpResponse:
    advice = f"UNSTARRED_URL is {settings.PUBLIC_URL}. Open that, and have its proxy set the header X-Forwarded-Proto."
    return _page(request, 400, "This request didn’t say that it came by TLS", advice)


def forbidden(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return _page(request, 403, "That isn’t open to you", "Sign in with an account that may see it.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    if reason.startswith("Origin checking failed"):
        advice = "If you run the site, set UNSTARRED_URL to the address in your browser, with its scheme and port."
        return _page(request, 403, f"That form came from another address, {request.headers['Origin']}", advice)
    return _page(request, 403, "That form has expired", "Go back, reload the page and try again. Cookies must be on.")


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return _page(request, 404, "There is nothing here", "Check the address, or start again from the home page.")


def too_large(request: HttpRequest) -> HttpResponse:
    return _page(request, 413, "That is too large", f"Send at most {filesizeformat(settings.MAX_UPLOAD_BYTES)}.")


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return _page(request, 503, "The database is away", "It is usually back within seconds. Try again.")
    return _page(request, 500, "Something broke on our side", "It has been logged. Try again in a moment.")


def _page(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": f"{title}. {advice}"}, status=status)
    html = render_to_string("error.html", {"title": title, "advice": advice}, request if status in (403, 404) else None)
    return HttpResponse(html, status=status)
