"""/healthz. It is a middleware, so that a probe needs neither the public host name nor TLS."""

from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse

from unstarred_site.http.middleware import Handler
from unstarred_site.services import workers


def healthz(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        return _report() if request.path_info == "/healthz" else get_response(request)

    return middleware


def _report() -> HttpResponse:
    """Only the database decides the status: pages are still served while the workers are away."""
    headers = {"Cache-Control": "no-store"}
    try:
        return JsonResponse({"status": "ok", "workers": workers.alive()}, headers=headers)
    except Error:
        return JsonResponse({"status": "the database is not available"}, status=503, headers=headers)
