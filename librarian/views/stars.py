"""The Stars page: a person's own stars to list, search, export and upload, and those that are no longer maintained."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models.functions import ExtractYear
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts import uploads
from accounts.access import personal
from accounts.people import account_of
from catalog.errors import Refusal
from catalog.filters import unmaintained
from catalog.models import Repo
from catalog.shown import note_shown
from catalog.uploads import MAX_STARS
from librarian.search.display import display
from librarian.search.forms import BadQuery
from librarian.search.parser import read
from librarian.search.query import MAX_TEXT
from librarian.search.results import Results, alternatives_to, search
from recommender import serving
from recommender.downloads import download, row
from recommender.feedback.visitors import visitor_of
from recommender.picks import Interest, NoModel, Visitor
from recommender.stars import starred_repos, stars_of, when_starred
from recommender.views.forms import PAGE_SIZE

LANGUAGES, TOPICS, ALTERNATIVES = 30, 8, 3
STALE_A_PAGE = 10


class UploadForm(forms.Form):
    file = forms.FileField(error_messages={"required": "Choose a file.", "empty": "That file is empty."})


@require_safe
@personal
def stars_page(request: HttpRequest, user: User) -> HttpResponse:
    visitor = visitor_of(user)
    context = _overview(visitor) | {"max_text": MAX_TEXT, "may_upload": uploads.may_upload(account_of(user))}
    if not context["total"]:
        return render(request, "stars/list.html", context)
    context["interests"] = interests = _interests(visitor)
    try:
        results, ids = _matches(request, visitor, interests)
    except BadQuery as bad:
        return render(request, "stars/list.html", context | {"error": bad}, status=400)
    page = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
    query = display(replace(results.query, starred=None))
    found = {"results": results, "query": query, "page": page, "repos": _loaded(page)}
    note_shown(page, to=visitor.starrer)
    return render(request, "stars/list.html", context | found)


@require_safe
@personal
def export(request: HttpRequest, user: User, extension: str) -> HttpResponse:
    """All that the page would list with the same parameters."""
    visitor = visitor_of(user)
    _, ids = _matches(request, visitor, _interests(visitor) if request.GET.get("interest") else [])
    when = when_starred(visitor.starrer)
    rows = [row(repo, starred_at=when[repo.pk].at, exact=when[repo.pk].exact) for repo in _loaded(ids)]
    return download("Starred repos", extension, rows, ("starred_at", "exact"))


@require_safe
@personal
def stale(request: HttpRequest, user: User) -> HttpResponse:
    """Archived ones first, and then the latest starred."""
    visitor = visitor_of(user)
    stars = stars_of(visitor.starrer)
    archived = dict(starred_repos(stars).filter(unmaintained()).values_list("pk", "archived"))
    ids = sorted(
        (pk for pk in stars.values_list("shown", flat=True) if pk in archived), key=lambda pk: not archived[pk]
    )
    page = Paginator(ids, STALE_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "total": starred_repos(stars).count(),
        "unknown": starred_repos(stars).filter(pushed_at=None).exclude(pk__in=ids).count(),
        "page": page,
        "repos": _loaded(page),
    }
    return render(request, "stars/stale.html", context)


@require_safe
@personal
def instead(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    """Each takes a search, so the page asks for them as they come into view."""
    visitor = visitor_of(user)
    repo = get_object_or_404(starred_repos(stars_of(visitor.starrer)), pk=pk)
    repo.full_name = repo.plain_name
    others = [each for each in alternatives_to(repo, visitor, ALTERNATIVES + 1) if each.pk != repo.stands_for_id]
    return render(request, "stars/instead.html", {"stale": repo, "repos": others[:ALTERNATIVES]})


@require_http_methods(["GET", "HEAD", "POST"])
@personal
def upload(request: HttpRequest, user: User) -> HttpResponse:
    account, error = account_of(user), ""
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
        try:
            if not form.is_valid():
                raise Refusal(form.errors["file"][0])
            stars = uploads.upload(user, form.cleaned_data["file"])
        except Refusal as refusal:
            error = str(refusal)
        else:
            undated = sum(star.starred_at is None for star in stars)
            dates = f" The file gives no date for {undated:,} of them." if undated else ""
            messages.success(request, f"Read {len(stars):,} star{pluralize(len(stars))}.{dates}")
            return redirect("stars")
    limits = {"max_stars": MAX_STARS, "max_megabytes": uploads.MAX_BYTES // 10**6}
    context = {"account": account, "may_upload": uploads.may_upload(account), "error": error}
    return render(request, "stars/upload.html", context | limits, status=400 if error else 200)


@require_POST
@personal
def remove_upload(request: HttpRequest, user: User) -> HttpResponse:
    uploads.remove_upload(user)
    messages.success(request, "Your uploaded list has been deleted.")
    return redirect("stars")


def _matches(request: HttpRequest, visitor: Visitor, interests: list[Interest]) -> tuple[Results, list[int]]:
    """The search page's query, kept to their stars, and `year` and `interest` besides. Raises BadQuery."""
    params = request.GET.dict() | {"starred": "true"}
    if year := params.get("year"):
        params |= {"starred_since": f"{year}-01-01", "starred_until": f"{year}-12-31"}
    results = search(replace(read(params), compare=(), skip=0), visitor, limit=0)
    if not (slug := params.get("interest")):
        return results, list(results.matches)
    if not (interest := next((each for each in interests if each.slug == slug), None)):
        raise BadQuery("That is not one of your interests. They change as your stars do.")
    among = set(stars_of(visitor.starrer).filter(repo__in=interest.repo_ids).values_list("shown", flat=True))
    return results, [pk for pk in results.matches if pk in among]


def _interests(visitor: Visitor) -> list[Interest]:
    """Without a model there are none, and the page offers their commonest topics."""
    with suppress(NoModel):
        return serving.interests.interests(visitor)
    return []


def _overview(visitor: Visitor) -> dict[str, Any]:
    stars = stars_of(visitor.starrer)
    repos = list(starred_repos(stars).values_list("language", "topics"))
    years = Counter(stars.exclude(starred_at=None).values_list(ExtractYear("starred_at"), flat=True))
    return {
        "total": len(repos),
        "languages": Counter(language for language, _ in repos if language).most_common(LANGUAGES),
        "topics": [topic for topic, _ in Counter(each for _, topics in repos for each in topics).most_common(TOPICS)],
        "years": [(str(year), count) for year, count in sorted(years.items(), reverse=True)],
    }


def _loaded(ids: "list[int] | Page[int]") -> list[Repo]:
    repos = Repo.objects.select_related("fingerprint").in_bulk(list(ids))
    return [repos[pk] for pk in ids if pk in repos]
