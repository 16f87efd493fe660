from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone

from catalog.models import Quota


@admin.register(Quota)
class QuotaAdmin(admin.ModelAdmin):
    list_display = ["credential", "resource", "left", "limit", "resets_at", "paused"]
    list_display_links = None
    ordering = ["credential", "resource"]

    @admin.display(description="Remaining")
    def left(self, quota: Quota) -> int | None:
        return quota.remaining if quota.resets_at > timezone.now() else quota.limit

    @admin.display(description="Paused until")
    def paused(self, quota: Quota) -> object:
        return quota.paused_until if quota.paused_until > timezone.now() else None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Quota | None = None) -> bool:
        return False
