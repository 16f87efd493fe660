from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts.named_repos import find_repos
from librarian.search.display import display, to_correct
from librarian.search.forms import BadQuery
from librarian.search.parser import EXAMPLES, read
from librarian.search.query import MAX_TEXT
from librarian.search.results import search, unread_notes
from recommender.feedback.visitors import visitor_of
from recommender.views.forms import PAGE_SIZE

MOST = 4 * PAGE_SIZE


@require_safe
def search_page(request: HttpRequest) -> HttpResponse:
    """`q` is a sentence to parse. `typed` only keeps it in the box once its filters have been edited."""
    typed = request.GET.get("q") or request.GET.get("typed") or request.GET.get("text", "")
    context: dict[str, Any] = {"examples": EXAMPLES, "max_text": MAX_TEXT, "typed": typed}
    try:
        query = read(request.GET)
    except BadQuery as bad:
        context |= {"error": bad, "query": None if request.GET.get("q") else to_correct(request.GET.dict())}
        return render(request, "librarian/search.html", context, status=400)
    if len(query.compare) > 1:
        for note in unread_notes(query):
            messages.warning(request, note)
        return redirect(reverse("compare", query={"repos": ",".join(query.compare)}))
    if query:
        limit = MOST if request.GET.get("all") else PAGE_SIZE
        find_repos(query.names, request)
        results = search(query, visitor_of(request.user), limit)
        context |= {
            "results": results,
            "query": display(results.query),
            "first": results.repos[:PAGE_SIZE],
            "rest": results.repos[PAGE_SIZE:],
            "full": len(results.repos) == limit,
        }
    return render(request, "librarian/search.html", context)
