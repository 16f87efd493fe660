from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.named_repos import find_repos
from accounts.people import starrer_of
from catalog.errors import Refusal
from catalog.models import Repo
from catalog.shown import note_shown
from librarian.search.comparison import compare, names_in
from librarian.search.forms import QueryForm
from librarian.search.parser import read
from librarian.search.query import MAX_TEXT, Query
from librarian.search.results import search
from recommender import serving
from recommender.feedback.visitors import visitor_of
from unstarred_site.api.forms import CompareForm, LimitForm, SimilarForm, checked
from unstarred_site.api.openapi import parameters
from unstarred_site.api.serializers import (
    ComparisonSerializer,
    RepoDetailSerializer,
    SearchSerializer,
    SimilarSerializer,
)

SENTENCE = OpenApiParameter(
    "q", {"type": "string", "maxLength": MAX_TEXT}, description="A sentence, such as “like fzf, in Rust, not archived”."
)


@extend_schema(tags=["repos"], responses=RepoDetailSerializer)
class Detail(APIView):
    @extend_schema(operation_id="repo", summary="One repo")
    def get(self, request: Request, owner: str, name: str) -> Response:
        repo = _repo(request, owner, name)
        note_shown([repo.pk], to=starrer_of(request.user))
        return Response(RepoDetailSerializer(repo).data)


@extend_schema(tags=["repos"], parameters=parameters(LimitForm), responses=SimilarSerializer)
class Alternatives(APIView):
    @extend_schema(operation_id="alternatives", summary="What to use instead of one repo")
    def get(self, request: Request, owner: str, name: str) -> Response:
        """Maintained repos with the same purpose, successors first. For filters, search with `alternative_to`."""
        limit = checked(LimitForm, request.query_params).cleaned_data["limit"]
        found = search(Query(alternative_to=_repo(request, owner, name).full_name), visitor_of(request.user), limit)
        return Response(SimilarSerializer({"results": found.repos}).data)


@extend_schema(tags=["repos"], parameters=parameters(CompareForm), responses=ComparisonSerializer)
class Compare(APIView):
    @extend_schema(operation_id="compare", summary="Two to five repos side by side")
    def get(self, request: Request) -> Response:
        names = names_in(checked(CompareForm, request.query_params).cleaned_data["repos"])
        find_repos(names, request)
        return Response(ComparisonSerializer(compare(names, visitor_of(request.user))).data)


@extend_schema(tags=["repos"], parameters=parameters(SimilarForm), responses=SimilarSerializer)
class Similar(APIView):
    @extend_schema(operation_id="similar", summary="Repos like one repo")
    def get(self, request: Request, owner: str, name: str) -> Response:
        """With a token, what you dismissed or muted is left out."""
        asked = checked(SimilarForm, request.query_params).cleaned_data
        repo = _repo(request, owner, name)
        visitor = visitor_of(request.user)
        space = serving.space  # Not at import, since it brings torch.
        neighbours = {"": space.similar, "stars": space.starred_together, "purpose": space.does_similar}
        repos = neighbours[asked["by"]](repo, asked["limit"], visitor=visitor)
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
        find_repos(query.names, request)
        found = search(query, visitor_of(request.user), limit)
        page = {"results": found.repos, "query": found.query.params(), "notes": found.notes}
        return Response(SearchSerializer(page).data)


def _repo(request: Request, owner: str, name: str) -> Repo:
    if repo := find_repos([f"{owner}/{name}"], request).get(f"{owner}/{name}".lower()):
        return repo
    raise NotFound(f"No repo here is called {owner}/{name}.")
