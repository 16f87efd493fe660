"""The three kinds of shelf. None is logged as shown, since a program's call is not a look."""

from collections.abc import Sequence
from urllib.parse import parse_qsl, urlencode, urlsplit

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.named_repos import find_repos
from accounts.syncing.lookup import find_starrer
from catalog.errors import Refusal
from catalog.models import Repo
from catalog.sample.interests import INTERESTS
from recommender import serving
from recommender.feedback.visitors import public_visitor, visitor_from, visitor_of
from recommender.models import ModelVersion
from recommender.picks import Visitor
from recommender.serving import starting
from unstarred_site.api.forms import PagedShelfForm, checked
from unstarred_site.api.openapi import parameters
from unstarred_site.api.paging import next_page
from unstarred_site.api.serializers import RepoListSerializer, ShelfSerializer

LISTED = "posted"
described = extend_schema(tags=["shelves"], parameters=parameters(PagedShelfForm), responses=ShelfSerializer)


@described
class PublicShelf(APIView):
    @extend_schema(operation_id="shelf", summary="Anybody's shelf")
    def get(self, request: Request, login: str) -> Response:
        """The picks of the page /u/{login}, from public stars alone. A login that is new here is looked up."""
        form = checked(PagedShelfForm, request.query_params)
        starrer = find_starrer(login, request.META.get("REMOTE_ADDR"))
        return _shelf(request, form, public_visitor(starrer, request.user))


@described
class OwnShelf(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(operation_id="own_shelf", summary="Your own shelf")
    def get(self, request: Request) -> Response:
        """From your stars and your private feedback."""
        return _shelf(request, checked(PagedShelfForm, request.query_params), visitor_of(request.user))


@described
class PickedShelf(APIView):
    @extend_schema(
        operation_id="picked_shelf",
        summary="A shelf from a few repos or interests",
        description=f"Up to {starting.MAX_PICKS} in all, as on the home page. With none, it is what a stranger sees.",
        parameters=[
            OpenApiParameter("repo", str, many=True, description="As owner/name. Repeat it for each."),
            OpenApiParameter("into", str, many=True, enum=sorted(INTERESTS), description="An interest, such as rust."),
        ],
    )
    def get(self, request: Request) -> Response:
        start = starting.read(request.query_params, request)
        if LISTED in request.query_params:
            raise Refusal("This is a page of a list that was posted. Post the same list to this address.")
        return _picked(request, start.repos, start.unknown, start.seeds)

    @extend_schema(operation_id="listed_shelf", summary="A shelf from a list of repos", request=RepoListSerializer)
    def post(self, request: Request) -> Response:
        """The list is not stored."""
        body = RepoListSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        names = body.validated_data["repos"]
        found = find_repos(names, request)
        repos = [found[name.lower()] for name in names if name.lower() in found]
        response = _picked(request, repos, [name for name in names if name.lower() not in found])
        if address := response.data["next"]:
            response.data["next"] = _with_list(address, names)
        return response


def _with_list(address: str, names: Sequence[str]) -> str:
    """So that a GET of it gives the same shelf or, if the list is too long for that, none."""
    parts = urlsplit(address)
    kept = [pair for pair in parse_qsl(parts.query) if pair[0] not in ("repo", "into", LISTED)]
    listed = [("repo", name) for name in names] if len(names) <= starting.MAX_PICKS else [(LISTED, str(len(names)))]
    return parts._replace(query=urlencode(kept + listed)).geturl()


def _picked(request: Request, repos: Sequence[Repo], unknown: Sequence[str], seeds: Sequence[Repo] = ()) -> Response:
    if unknown and not (repos or seeds):
        raise NotFound(f"No repo here is called {unknown[0]}, and no other name that you gave is known.")
    visitor = visitor_from(request.user, repos, seeds)
    return _shelf(request, checked(PagedShelfForm, request.query_params), visitor, unknown)


def _shelf(request: Request, form: PagedShelfForm, visitor: Visitor, unknown: Sequence[str] = ()) -> Response:
    shelf = serving.shelves.shelf(visitor, form.options(_focus(visitor, form.cleaned_data["interest"])))
    page = {
        "results": shelf.picks,
        "next": next_page(request, form.cleaned_data["page"], shelf.more),
        "stars_used": shelf.stars_used,
        "unread_stars": bool(visitor.starrer and visitor.starrer.has_unread_stars),
        "model_version": shelf.version_id,
        "sample": ModelVersion.objects.filter(pk=shelf.version_id, sample=True).exists(),
        "unknown": unknown,
    }
    return Response(ShelfSerializer(page).data)


def _focus(visitor: Visitor, slug: str) -> frozenset[int]:
    if not slug:
        return frozenset()
    theirs = {interest.slug: interest.repo_ids for interest in serving.interests.interests(visitor)}
    if slug not in theirs:
        raise NotFound(f"This shelf has no such interest. It has: {', '.join(theirs) or 'none'}.")
    return frozenset(theirs[slug])
