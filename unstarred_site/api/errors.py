"""Every failure is answered as {"detail": "a sentence"}."""

from typing import Any

from rest_framework import exceptions, views
from rest_framework.response import Response

from catalog.errors import Refusal


def answer(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, error.status)
    if isinstance(error, exceptions.ValidationError):
        return Response({"detail": _sentence(error.detail)}, 400)
    if isinstance(error, exceptions.NotAuthenticated):
        error.detail = exceptions.ErrorDetail("Send `Authorization: Bearer TOKEN`. Make a token on your account page.")
    return views.exception_handler(error, context)


def _sentence(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{name}: {_sentence(each)}" for name, each in detail.items())
    return " ".join(map(_sentence, detail)) if isinstance(detail, list) else str(detail)
