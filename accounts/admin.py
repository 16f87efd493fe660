from typing import Any

import social_django.admin  # noqa: F401
from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from social_django.models import UserSocialAuth

from accounts import deletion
from accounts.models import Account
from accounts.people import name_of
from accounts.syncing import sync
from accounts.syncing.lookup import NotALogin
from catalog.models import Removal

admin.site.unregister([User, UserSocialAuth])  # The second could join a GitHub account to any user, or cut it off.


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    list_display = ("person", "username", "is_active", "is_staff")
    list_select_related = ["account__starrer"]
    search_fields = ("username", "first_name", "account__starrer__login")

    def person(self, user: User) -> str:
        return name_of(user)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """A GitHub user's name is made from their id, and Django's rules for names would reject it."""
        return ["username"] if obj else []

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """Without Django's list of their rows, which would show the operator what they saved and asked."""
        return [f"{name_of(user)}, with their stars and all that they did here" for user in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        deletion.delete_account(obj, keep_out=False)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            self.delete_model(request, user)


@admin.register(Account)
class AccountAdmin(admin.ModelAdmin):
    list_display = fields = readonly_fields = ("user", "starrer", "proof", "stage", "synced_at", "due_at", "problem")
    list_filter = ["stage"]
    list_select_related = ["user", "starrer"]
    search_fields = ["starrer__login"]
    actions = ["sync_now"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Account | None = None) -> bool:
        """It goes with its user."""
        return False

    @admin.action(description="Sync now", permissions=["change"])
    def sync_now(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        self.message_user(request, f"Syncs queued: {sync.queue(accounts)}.")


class RemovalForm(forms.ModelForm):
    def clean_login(self) -> str:
        try:
            return deletion.removable_login(self.cleaned_data["login"])
        except NotALogin as refusal:
            raise forms.ValidationError(str(refusal)) from None


@admin.register(Removal)
class RemovalAdmin(admin.ModelAdmin):
    form = RemovalForm
    list_display = ["login", "github_id", "created_at"]
    search_fields = ["login"]

    def has_change_permission(self, request: HttpRequest, obj: Removal | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Removal, form: forms.ModelForm, change: bool) -> None:
        obj.pk = deletion.remove_login(obj.login).pk
