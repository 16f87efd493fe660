"""A piece of feedback or a mute is a resource: PUT makes it, DELETE undoes it, and either may be repeated."""

from typing import Any

from django.db.models import TextChoices
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.permissions import IsAuthenticated
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.feedback import actions
from recommender.models import Feedback, Mute
from recommender.views.forms import GiveFeedbackForm
from unstarred_site.api.forms import FeedbackForm, checked
from unstarred_site.api.openapi import parameters
from unstarred_site.api.paging import next_page
from unstarred_site.api.serializers import FeedbackListSerializer, MutesSerializer


def _switch(kinds: type[TextChoices]) -> Any:
    kind = OpenApiParameter("kind", str, OpenApiParameter.PATH, enum=kinds.values)
    return extend_schema(tags=["feedback"], parameters=[kind], request=None, responses={204: None})


@extend_schema(tags=["feedback"], parameters=parameters(FeedbackForm), responses=FeedbackListSerializer)
class FeedbackList(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(operation_id="feedback", summary="Your feedback, newest first")
    def get(self, request: Any) -> Response:
        asked = checked(FeedbackForm, request.query_params).cleaned_data
        kinds, limit, page = [asked["kind"]] if asked["kind"] else Feedback.Kind.values, asked["limit"], asked["page"]
        found = list(actions.given(request.user, *kinds)[(page - 1) * limit : page * limit + 1])
        listed = {"results": found[:limit], "next": next_page(request, page, len(found) > limit)}
        return Response(FeedbackListSerializer(listed).data)


@_switch(Feedback.Kind)
class FeedbackEntry(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(operation_id="give_feedback", summary="Save, like or dismiss a repo, or ignore one of your stars")
    def put(self, request: Any, kind: str, owner: str, name: str) -> Response:
        repo = actions.repo_for(request.user, _target(Feedback.Kind, kind, f"{owner}/{name}"))
        actions.give(request.user, repo, kind)
        return Response(status=204)

    @extend_schema(operation_id="undo_feedback", summary="Undo feedback")
    def delete(self, request: Any, kind: str, owner: str, name: str) -> Response:
        repo = actions.repo_for(request.user, _target(Feedback.Kind, kind, f"{owner}/{name}"))
        actions.withdraw(request.user, repo, kind)
        return Response(status=204)


class Mutes(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(operation_id="mutes", summary="All that you muted", tags=["feedback"], responses=MutesSerializer)
    def get(self, request: Any) -> Response:
        return Response(MutesSerializer({"results": request.user.mutes.order_by("kind", "name")}).data)


@_switch(Mute.Kind)
class OneMute(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(operation_id="mute", summary="Mute an owner, a topic or a subject")
    def put(self, request: Any, kind: str, name: str) -> Response:
        actions.mute(request.user, kind, _target(Mute.Kind, kind, name))
        return Response(status=204)

    @extend_schema(operation_id="unmute", summary="Undo a mute")
    def delete(self, request: Any, kind: str, name: str) -> Response:
        actions.unmute(request.user, kind, _target(Mute.Kind, kind, name))
        return Response(status=204)


def _target(kinds: type[TextChoices], kind: str, name: str) -> str:
    if kind not in kinds.values:
        raise NotFound(f"The kinds are {', '.join(kinds.values)}.")
    return checked(GiveFeedbackForm, {"do": f"{kind}:{name}"}).cleaned_data["target"]
