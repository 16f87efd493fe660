from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from catalog.errors import Refusal
from catalog.models import Repo
from catalog.shown import note_shown
from librarian.search.forms import QueryForm
from librarian.search.parser import read
from librarian.search.query import MAX_TEXT
from librarian.search.results import search
from recommender import serving
from recommender.feedback.visitors import visitor_of
from unstarred_site.api.forms import LimitForm, SimilarForm, checked
from unstarred_site.api.openapi import parameters
from unstarred_site.api.serializers import SearchSerializer, SimilarSerializer

NEIGHBOURS = {"": serving.space.similar, "stars": serving.space.starred_together, "purpose": serving.space.does_similar}
SENTENCE = OpenApiParameter(
    "q", {"type": "string", "maxLength": MAX_TEXT}, description="A sentence, such as “like fzf, in Rust, not archived”."
)


@extend_schema(tags=["repos"], parameters=parameters(SimilarForm), responses=SimilarSerializer)
class Similar(APIView):
    @extend_schema(operation_id="similar", summary="Repos like one repo")
    def get(self, request: Request, owner: str, name: str) -> Response:
        """With a token, those that you dismissed are left out."""
        asked = checked(SimilarForm, request.query_params).cleaned_data
        repo = Repo.objects.showable().named(f"{owner}/{name}").first()
        if repo is None:
            raise NotFound(f"No repo here is called {owner}/{name}.")
        visitor = visitor_of(request.user)
        repos = NEIGHBOURS[asked["by"]](repo, asked["limit"], visitor.dismissed)
        note_shown((each.pk for each in repos), to=visitor.starrer)
        return Response(SimilarSerializer({"results": repos}).data)


@extend_schema(tags=["repos"], parameters=[SENTENCE, *parameters(LimitForm, QueryForm)], responses=SearchSerializer)
class Search(APIView):
    @extend_schema(operation_id="search", summary="Search")
    def get(self, request: Request) -> Response:
        """The query of the search page. With a token, what you dismissed or muted is left out."""
        limit = checked(LimitForm, request.query_params).cleaned_data["limit"]
        if not (query := read(request.query_params)):
            raise Refusal("Say what to search for, as in ?q=terminal+file+manager.")
        found = search(query, visitor_of(request.user), limit)
        page = {"results": found.repos, "query": found.query.params(), "notes": found.notes}
        return Response(SearchSerializer(page).data)
