"""For people: the description of the API, and their tokens."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import personal
from unstarred_site.api import reference, tokens
from unstarred_site.api.models import Token


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name"]

    def clean_name(self) -> str:
        """Which also keeps a reload, that posts the form again, from making a second token."""
        name = self.cleaned_data["name"]
        if self.instance.user.api_tokens.filter(name=name).exists():
            raise forms.ValidationError(
                f"You have a token called “{name}”, and it can’t be shown again. Revoke it, or choose another name."
            )
        return name


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(reference.description())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html", {"calls": reference.calls(), "shapes": reference.shapes()})


@require_http_methods(["GET", "HEAD", "POST"])
@personal
def token_list(request: HttpRequest, user: User) -> HttpResponse:
    """A new secret is shown in the answer to the post. After a redirect it would have had to be stored."""
    form = TokenForm(request.POST if request.method == "POST" else None, instance=Token(user=user))
    secret = tokens.issue(user, form.cleaned_data["name"]) if form.is_valid() else None
    context = {"errors": form.errors.get("name"), "secret": secret, "tokens": user.api_tokens.order_by("-created_at")}
    return render(request, "api/tokens.html", context, status=400 if form.errors else 200)


@require_POST
@personal
def revoke(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    token = get_object_or_404(user.api_tokens, pk=pk)
    token.delete()
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("api-tokens")
