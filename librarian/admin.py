"""Spend and fingerprinting, to look at. Conversations are private, and have no admin page."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts.people import name_of
from catalog.admin.repos import ReadOnly
from librarian.models import Batch, Reading, Spend

TOKENS = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"]


@admin.register(Spend)
class SpendAdmin(ReadOnly):
    list_display = ["day", "role", "model", "person", "cost", "settled", *TOKENS]
    list_filter = ["role", "model", "settled"]
    list_select_related = ["user__account__starrer"]
    date_hierarchy = "day"
    change_list_template = "librarian/admin_spend.html"

    def person(self, spend: Spend) -> str | None:
        return name_of(spend.user) if spend.user else None

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response: Any = super().changelist_view(request, extra_context)
        if listing := getattr(response, "context_data", {}).get("cl"):
            totals = {f"all_{field}": Sum(field) for field in [*TOKENS, "cost"]}
            today = Sum("cost", filter=Q(day=timezone.localdate()), default=0)
            response.context_data |= {
                "roles": listing.queryset.values("role")
                .annotate(calls=Count("*"), today=today, **totals)
                .order_by("role"),
                "headings": ["Role", "Calls", "Input", "Output", "Cache reads", "Cache writes", "Cost", "Today"],
                "daily": settings.CLAUDE_DAILY_BUDGET,
                "personal": settings.CLAUDE_PERSON_BUDGET,
            }
        return response


@admin.register(Reading)
class ReadingAdmin(ReadOnly):
    list_display = ["repo", "state", "note", "failures", "readme_at"]
    list_filter = ["state"]
    list_select_related = ["repo"]
    search_fields = ["repo__full_name"]
    actions = ["read_again"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is not None and request.user.has_perm("catalog.delete_repo")  # It goes when its repo does.

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("librarian.change_reading")

    @admin.action(description="Fingerprint again, at a cost", permissions=["retry"])
    def read_again(self, request: HttpRequest, readings: QuerySet[Reading]) -> None:
        count = readings.exclude(state=Reading.State.SENT).update(state=Reading.State.ERRORED, failures=0, note="")
        self.message_user(request, f"{count} READMEs are back in the queue.")


@admin.register(Batch)
class BatchAdmin(ReadOnly):
    list_display = ["__str__", "size", "created_at"]
