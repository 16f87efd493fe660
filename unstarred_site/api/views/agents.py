from functools import partial
from typing import Any

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.views import APIView

from recommender.feedback.visitors import visitor_of
from unstarred_site.api.tokens import BearerToken


@extend_schema(exclude=True)
class Mcp(APIView):
    """A session's cookie doesn't count here, so that no other site's page can call a tool."""

    authentication_classes = [BearerToken]
    permission_classes = [IsAuthenticated]
    http_method_names = ["post"]

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The SDK does that."""
        return super().perform_content_negotiation(request, force=True)

    def post(self, request: Request) -> HttpResponse:
        from unstarred_site.api import agents

        tools = agents.server(partial(visitor_of, request.user))
        reply = async_to_sync(agents.answer)(tools, request.headers, request.body)
        return HttpResponse(reply.content, reply.headers.get("Content-Type"), reply.status_code)
