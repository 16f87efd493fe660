from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from accounts.named_repos import find_repos
from catalog import health
from catalog.shown import note_shown
from recommender import serving
from recommender.feedback import reports
from recommender.feedback.visitors import visitor_of
from recommender.views.forms import ReportForm

NEIGHBOURS = 6


@require_http_methods(["GET", "HEAD", "POST"])
def repo(request: HttpRequest, owner: str, name: str) -> HttpResponse:
    """A repo and its neighbours. A post reports it."""
    full_name = f"{owner}/{name}"
    repo = find_repos([full_name], request).get(full_name.lower())
    if repo is None:
        return render(request, "no_repo.html", {"full_name": full_name, "name": name}, status=404)
    if repo.full_name.lower() != full_name.lower() and request.method != "POST":
        return redirect(repo)
    form = ReportForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        reports.report(request.user, repo, client_ip=request.META.get("REMOTE_ADDR"), **form.cleaned_data)
        messages.success(request, "Thank you. The operator of this site will see your report.")
        return redirect(repo)
    visitor = visitor_of(request.user)
    together = serving.space.starred_together(repo, NEIGHBOURS, visitor=visitor)
    alike = serving.space.does_similar(repo, NEIGHBOURS, visitor=visitor)
    note_shown((each.pk for each in (repo, *together, *alike)), to=visitor.starrer)
    context = {
        "repo": repo,
        "starred": visitor.starrer and visitor.starrer.stars.filter(repo=repo).exists(),
        "successor": health.successor(repo),
        "form": form,
        "together": together,
        "alike": alike,
    }
    return render(request, "repo.html", context, status=400 if form.errors else 200)
