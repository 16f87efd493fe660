from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts import sync
from accounts.lookup import NotALogin, parse_login
from accounts.models import Account
from catalog import jobs
from catalog.github.starrers import remove
from catalog.models import Removal


@admin.register(Account)
class AccountAdmin(admin.ModelAdmin):
    list_display = fields = readonly_fields = ("user", "starrer", "proof", "stage", "synced_at", "due_at", "problem")
    list_filter = ["stage"]
    list_select_related = ["user", "starrer"]
    search_fields = ["starrer__login"]
    actions = ["sync_now"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.action(description="Sync now", permissions=["change"])
    def sync_now(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        self.message_user(request, f"Syncs queued: {sync.queue(accounts)}.")


class RemovalForm(forms.ModelForm):
    def clean_login(self) -> str:
        try:
            return parse_login(self.cleaned_data["login"]).lower()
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
        obj.pk = remove(obj.login).pk
        jobs.start("refresh", again=True)
