"""What holds for every page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import is_valid_path
from django.utils.cache import add_never_cache_headers

from unstarred_site.http.middleware import Handler


def never_stored(get_response: Handler) -> Handler:
    """Any page may show feedback or depend on who has left, and a browser would keep even a 410 for good."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware


def without_final_slash(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        unmatched = response.status_code == 404 and request.resolver_match is None
        if unmatched and request.method in ("GET", "HEAD") and is_valid_path(request.path_info.rstrip("/")):
            path, mark, query = request.get_full_path().partition("?")
            return redirect(path.rstrip("/") + mark + query)
        return response

    return middleware
