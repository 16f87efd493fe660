"""How a page says no."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from catalog.errors import Refusal
from catalog.models import Job
from recommender.models import Snapshot
from recommender.picks import NoModel


class ShowRefusals(MiddlewareMixin):
    def process_exception(self, request: Any, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal):
            return None
        status = error.status
        if request.htmx:
            return HttpResponse(str(error), "text/plain; charset=utf-8", status)  # site.js shows it.
        if isinstance(error, NoModel):
            # Waiting is what the home page of a new site does, and no fault.
            context = {"problem": error, "job": _latest_job()}
            return render(request, "waiting.html", context, status=200 if request.path_info == "/" else status)
        return render(request, "error.html", {"title": "That can’t be done", "advice": error}, status=status)


def waiting(request: HttpRequest) -> HttpResponse:
    """Polled by the waiting page, until there is something to serve."""
    if Snapshot.objects.current():
        return HttpResponseClientRefresh()
    return render(request, "components/job.html", {"job": _latest_job()})


def _latest_job() -> Job | None:
    return Job.objects.filter(name__in=["refresh", "train"]).order_by("-heartbeat").first()
