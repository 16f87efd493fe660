from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import AliasGenerator, BaseModel, ConfigDict
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.syncing.lookup import find_starrer
from librarian.dossier import portraits
from librarian.dossier.facts import Facts, facts_of
from recommender.feedback.visitors import visitor_of
from recommender.picks import Visitor

KEYS = {"popularity": "reach", "own_repos": "craft", "leaning": "verdict"}  # Where version 1 has another name.


def _key(field: str) -> str:
    return KEYS.get(field, field)


# Pydantic describes the dossier's own dataclasses, which a serializer would have to repeat.
class Dossier(BaseModel):
    model_config = ConfigDict(alias_generator=AliasGenerator(serialization_alias=_key), serialize_by_alias=True)

    facts: Facts


class Portrayed(Dossier):
    portrait: portraits.ShownPortrait | None


class PublicDossier(APIView):
    @extend_schema(operation_id="dossier", summary="Anybody's dossier", tags=["dossiers"], responses=Dossier)
    def get(self, request: Request, login: str) -> Response:
        """From public stars alone, and with no portrait."""
        visitor = Visitor(find_starrer(login, request.META.get("REMOTE_ADDR")))
        return Response(Dossier(facts=facts_of(visitor)).model_dump(mode="json"))


@extend_schema(tags=["dossiers"], request=None, responses=Portrayed)
class OwnDossier(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(operation_id="own_dossier", summary="Your own dossier, with your portrait")
    def get(self, request: Request) -> Response:
        """It never calls Claude. The portrait is null if you have no stars."""
        return _portrayed(request.user, portraits.portrait_for)

    @extend_schema(operation_id="write_portrait", summary="The same, once Claude has written a portrait that is due")
    def post(self, request: Request) -> Response:
        """One is due while portrait.awaited or portrait.offered is true. It is paid once, from your budget."""
        return _portrayed(request.user, _ask)


def _ask(user: Any, visitor: Visitor, facts: Facts) -> portraits.ShownPortrait:
    return portraits.request_portrait(user, visitor, facts, again=portraits.portrait_for(user, visitor, facts).offered)


def _portrayed(user: Any, portray: Callable[..., portraits.ShownPortrait]) -> Response:
    visitor = visitor_of(user)
    facts = facts_of(visitor)
    portrait = portray(user, visitor, facts) if facts.stars else None
    return Response(Portrayed(facts=facts, portrait=portrait).model_dump(mode="json"))
