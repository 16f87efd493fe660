from collections.abc import Callable

from django.urls import path, re_path
from django.views.generic import RedirectView

from unstarred_site.api.views import agents, dossiers, feedback, pages, repos, shelves

CALLS: dict[str, Callable] = {
    "shelf": shelves.PickedShelf.as_view(),
    "shelf/<path:login>": shelves.PublicShelf.as_view(),
    "repos/<str:owner>/<str:name>": repos.Detail.as_view(),
    "repos/<str:owner>/<str:name>/similar": repos.Similar.as_view(),
    "repos/<str:owner>/<str:name>/alternatives": repos.Alternatives.as_view(),
    "compare": repos.Compare.as_view(),
    "search": repos.Search.as_view(),
    "dossier/<path:login>": dossiers.PublicDossier.as_view(),
    "me/shelf": shelves.OwnShelf.as_view(),
    "me/dossier": dossiers.OwnDossier.as_view(),
    "me/feedback": feedback.FeedbackList.as_view(),
    "me/feedback/<str:kind>/<str:owner>/<str:name>": feedback.FeedbackEntry.as_view(),
    "me/mutes": feedback.Mutes.as_view(),
    "me/mutes/<str:kind>/<str:name>": feedback.OneMute.as_view(),
}

urlpatterns = [
    # Each answers with or without a final slash, since many clients don't follow redirects.
    *(path(f"api/v1/{route}{end}", view) for route, view in CALLS.items() for end in ("/", "")),
    path("api/v1/schema/", pages.schema),
    path("api/v1/schema", pages.schema, name="api-schema"),
    re_path(r"^mcp/?$", agents.Mcp.as_view(), name="mcp"),
    path("api/v1/docs", pages.docs, name="api-docs"),
    *(path(route, RedirectView.as_view(pattern_name="api-docs")) for route in ("api/", "api/v1/", "api/v1/docs/")),
    path("account/tokens", pages.token_list, name="api-tokens"),
    path("account/tokens/<int:pk>/revoke", pages.revoke, name="revoke-token"),
]
