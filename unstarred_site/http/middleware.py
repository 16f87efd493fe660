from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from unstarred_site.http import errors

Handler = Callable[[HttpRequest], HttpResponse]


def client_address(get_response: Handler) -> Handler:
    """Make REMOTE_ADDR the visitor's. Each trusted proxy adds one entry; any before those may be forged."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.TRUSTED_PROXIES:
            forwarded = request.headers.get("X-Forwarded-For", "").split(",")
            with suppress(IndexError, ValueError):
                request.META["REMOTE_ADDR"] = str(ip_address(forwarded[-settings.TRUSTED_PROXIES].strip()))
        return get_response(request)

    return middleware


def request_limits(get_response: Handler) -> Handler:
    """Refuse an oversized body unread (Django's own limit leaves out files), and NUL, which PostgreSQL can't hold."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > settings.MAX_UPLOAD_BYTES:
            return errors.too_large(request)
        if "\0" in request.path:
            return errors.bad_request(request)
        return get_response(request)

    return middleware
