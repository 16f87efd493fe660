"""Where the site is, as its visitors see it: under which path and host name, and through what proxy."""

from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import is_valid_path, set_script_prefix

from unstarred_site.deployment import LOCAL_HOSTS
from unstarred_site.http import errors
from unstarred_site.http.middleware import Handler


def mount(get_response: Handler) -> Handler:
    """Serve under the path of UNSTARRED_URL, whether a proxy passes that path on or takes it off."""

    def middleware(request: HttpRequest) -> HttpResponse:
        prefix = settings.FORCE_SCRIPT_NAME or ""
        set_script_prefix(prefix)
        if prefix and _has_prefix(request, prefix):
            request.path, request.path_info = request.path_info, request.path_info.removeprefix(prefix)
            if not request.path_info:
                return redirect(request.get_full_path(force_append_slash=True))
        return get_response(request)

    return middleware


def _has_prefix(request: HttpRequest, prefix: str) -> bool:
    """The prefix may also be the start of one of our own addresses, as /stars is."""
    path = request.path_info
    if not f"{path}/".startswith(f"{prefix}/"):
        return False
    if not is_valid_path(path):
        return True
    if path == prefix:  # A browser sends our cookies only for addresses below the prefix.
        return settings.CSRF_COOKIE_NAME not in request.COOKIES
    return bool(is_valid_path(path.removeprefix(prefix)))


def check_host(get_response: Handler) -> Handler:
    """Restore what a proxy has dropped from the host, and name the setting to change where that can't be done."""

    def middleware(request: HttpRequest) -> HttpResponse:
        public, host = urlsplit(settings.PUBLIC_URL), request.headers.get("Host", "")
        proxy_named_itself = "X-Forwarded-For" in request.headers and host.rpartition(":")[0] in LOCAL_HOSTS
        if public.netloc and (host == public.hostname or proxy_named_itself):
            request.META["HTTP_HOST"] = public.netloc
        try:
            request.get_host()
        except DisallowedHost:
            return errors.unknown_host(request)
        if public.scheme == "https" and "X-Forwarded-Proto" not in request.headers:
            return errors.unknown_scheme(request)  # The redirect to TLS would never end.
        return get_response(request)

    return middleware
