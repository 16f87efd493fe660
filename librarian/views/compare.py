from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.named_repos import find_repos
from librarian.search.comparison import compare, names_in
from librarian.search.forms import BadQuery
from librarian.search.query import MAX_ANCHORS, MAX_TEXT
from recommender.feedback.visitors import visitor_of


@require_safe
def compare_page(request: HttpRequest) -> HttpResponse:
    typed = ", ".join(filter(None, [*request.GET.getlist("repos"), *request.GET.getlist("repo")]))
    context: dict[str, Any] = {"typed": typed, "max_text": MAX_TEXT, "most": MAX_ANCHORS}
    try:
        names = names_in(typed)
        if len(names) > 1:
            find_repos(names, request)
            context["typed"] = ", ".join(names)
            context |= {"comparison": compare(names, visitor_of(request.user)), "words": " ".join(names)}
        elif names:
            context["typed"] = f"{names[0]}, "  # From a repo's page, with the others still to be named.
    except BadQuery as bad:
        return render(request, "librarian/compare.html", context | {"error": bad}, status=400)
    return render(request, "librarian/compare.html", context)
