"""The catalogue, to look at and to block from. Its details come from imports and GitHub, so they can't be edited."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from catalog.models import BlockedOwner, Repo, Star, Starrer


class Recorded(admin.ModelAdmin):
    """For rows that only the site itself adds and removes."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnly(Recorded):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Repo)
class RepoAdmin(Recorded):
    list_display = ["full_name", "language", "stargazers_count", "archived", "gone", "blocked"]
    list_filter = ["blocked", "gone", "archived", "sample"]
    search_fields = ["full_name"]
    readonly_fields = [
        *["full_name", "description", "language", "topics", "stargazers_count", "created_at", "pushed_at"],
        *["archived", "fork", "parent", "gone", "listed", "sample", "github_id"],
    ]
    fields = ["blocked", *readonly_fields]
    actions = ["block", "unblock", "block_owners"]

    def save_model(self, request: HttpRequest, obj: Repo, form: Any, change: bool) -> None:
        obj.save(update_fields=["blocked"])  # A crawl may be writing the rest.

    @admin.action(description="Block the selected repos", permissions=["change"])
    def block(self, request: HttpRequest, repos: QuerySet[Repo]) -> None:
        self.message_user(request, f"Blocked: {repos.update(blocked=True)}.")

    @admin.action(description="Unblock the selected repos", permissions=["change"])
    def unblock(self, request: HttpRequest, repos: QuerySet[Repo]) -> None:
        self.message_user(request, f"Unblocked: {repos.update(blocked=False)}. A blocked owner's repos stay hidden.")

    @admin.action(description="Block the owners of the selected repos", permissions=["change"])
    def block_owners(self, request: HttpRequest, repos: QuerySet[Repo]) -> None:
        self.message_user(request, f"Owners blocked: {BlockedOwner.block(repos.values_list('owner', flat=True))}.")


@admin.register(BlockedOwner)
class BlockedOwnerAdmin(admin.ModelAdmin):
    list_display = ["name", "note"]
    search_fields = ["name"]


@admin.register(Starrer)
class StarrerAdmin(ReadOnly):
    list_display = ["login", "source", "star_count", "enrolled", "private"]
    list_filter = ["source", "enrolled", "private"]
    search_fields = ["login"]
    sortable_by = ["login", "source"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Starrer]:
        counts = Star.objects.filter(starrer=OuterRef("pk")).values("starrer").annotate(count=Count("*"))
        return super().get_queryset(request).annotate(star_count=Subquery(counts.values("count")))

    @admin.display(description="stars")
    def star_count(self, starrer: Any) -> int:
        return starrer.star_count or 0
