from dataclasses import dataclass
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern

from catalog import jobs
from catalog.models import Job, JobRequest
from unstarred_site.operations import schedule
from unstarred_site.services import workers

admin.site.site_header = admin.site.site_title = "unstarred"
admin.site.index_title = "Admin"
admin.site.index_template = "admin/checklist.html"


@dataclass(frozen=True)
class Row:
    job: Job
    state: Job.State
    queued: bool
    routine: schedule.Routine | None


@admin.register(Job)
class JobAdmin(admin.ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if url.name == "catalog_job_changelist"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        may_run = self.has_change_permission(request)
        if not (may_run if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        if request.method == "POST":
            self._start(request, request.POST.get("command", ""))
            return redirect(request.path)
        context = {"title": "Jobs", "rows": _rows(), "may_run": may_run, "has_workers": workers.alive()["slow"]}
        return TemplateResponse(request, "admin/jobs.html", {**self.admin_site.each_context(request), **context})

    def _start(self, request: HttpRequest, command: str) -> None:
        routine = schedule.routines().get(command)
        if not routine or routine.needs:
            messages.error(request, "That job can't be started from here.")
        elif routine.start():
            messages.success(request, f"{command} is queued.")
        else:
            messages.info(request, f"{command} is already queued or running.")


def _rows() -> list[Row]:
    routines = schedule.routines()
    queued = {request.command for request in JobRequest.objects.all()}
    latest = {name: Job(name=name) for name in routines} | Job.objects.in_bulk()
    return [Row(job, jobs.state_of(job), name in queued, routines.get(name)) for name, job in latest.items()]
