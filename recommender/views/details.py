from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from catalog.github.records import FULL_NAME
from catalog.models import Repo

AT_ONCE = 40


@require_safe
def details(request: HttpRequest) -> HttpResponse:
    """Cards for those of these repos whose details have come in, for a page to copy from. It fetches nothing."""
    names = list(filter(FULL_NAME.fullmatch, request.GET.getlist("repo")[:AT_ONCE]))
    found = Repo.objects.showable().select_related("fingerprint").by_name(names)
    settled = [(name, repo) for name in names if not (repo := found.get(name.lower())) or not repo.name_only]
    return render(request, "components/details.html", {"settled": settled})
