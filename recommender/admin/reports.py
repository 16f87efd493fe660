from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from catalog.models import BlockedOwner, Repo
from recommender.models import Report


@admin.register(Report)
class ReportAdmin(admin.ModelAdmin):
    list_display = ["repo", "reason", "note", "created_at", "closed"]
    list_filter = ["closed", "reason"]
    list_select_related = ["repo"]
    ordering = ["closed", "-created_at"]
    readonly_fields = ["repo", "reason", "note", "user", "created_at"]
    actions = ["block_repos", "block_owners", "close"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_block_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request) and request.user.has_perm("catalog.change_repo")

    @admin.action(description="Block the reported repos", permissions=["block"])
    @transaction.atomic
    def block_repos(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        repos = list(reports.values_list("repo", flat=True))
        self.message_user(request, f"Repos blocked: {Repo.objects.filter(pk__in=repos).update(blocked=True)}.")
        self.close(request, Report.objects.filter(repo__in=repos))

    @admin.action(description="Block the owners of the reported repos", permissions=["block"])
    @transaction.atomic
    def block_owners(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        owners = list(reports.values_list("repo__owner", flat=True))
        self.message_user(request, f"Owners blocked: {BlockedOwner.block(owners)}.")
        self.close(request, Report.objects.filter(repo__owner__in=owners))

    @admin.action(description="Close without blocking", permissions=["change"])
    def close(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        self.message_user(request, f"Reports closed: {reports.filter(closed=False).update(closed=True)}.")
