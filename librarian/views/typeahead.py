from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts.named_repos import find_repos
from catalog.errors import Refusal
from librarian.search.suggestions import suggestions
from recommender.serving import starting
from recommender.views.controls import carried


class TypedForm(forms.Form):
    q = forms.CharField(max_length=200, required=False)
    add = forms.CharField(max_length=200, required=False)


@require_safe
def suggest(request: HttpRequest) -> HttpResponse:
    """The list under the field for htmx. For the form itself, the shelf with the chosen or else the best one added."""
    form = TypedForm(request.GET)
    if not form.is_valid():
        raise Refusal("That is not the name of a repo.")
    typed = form.cleaned_data["add"] or form.cleaned_data["q"]
    repos = suggestions(typed)
    if "HX-Request" in request.headers:
        return render(request, "components/suggestions.html", {"repos": repos, "typed": typed})
    name = "/".join(typed.rpartition("github.com/")[2].split("/")[:2]).removesuffix(".git")
    repos = repos or list(find_repos([name], request).values())
    if not repos:
        messages.warning(request, f"No repo here has a name that starts with “{typed}”. Try fewer letters.")
    picks = starting.read(request.GET).pairs + [("repo", repo.full_name) for repo in repos[:1]]
    return redirect(reverse("home", query=[*picks, *carried(request.GET).items()]))
