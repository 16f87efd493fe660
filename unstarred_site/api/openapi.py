"""The OpenAPI description. Parameters are read off the forms that check them, so the two can't drift apart."""

from typing import Any

from django import forms
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse

from unstarred_site.api.serializers import ErrorSerializer

MEANINGS = {
    "limit": "How many results.",
    "page": "Which page of that many.",
    "view": "For you (the default), hidden gems, or rising.",
    "interest": "The slug of one of the interests in this person's dossier.",
    "adventure": "Low is popular, and high is adventurous. The default is 50.",
    "size": "By GitHub stars: under 100, under 1,000, under 10,000, or more.",
    "active": "Pushed to within this time of the corpus's date.",
    "script": "That of the description.",
    "active_since": "As 2026-01-31.",
    "by": "Starred by the same people, or does a similar thing. The default blends the two.",
    "text": "What the repos are about. Like every other field, it overrides the sentence in q.",
    "like": "Repos to resemble, separated by commas.",
    "unlike": "Repos to differ from, separated by commas.",
    "without": "Subjects to leave out by meaning, separated by commas.",
    "alternative_to": "A repo or a product to replace. Results are maintained, unless a filter says otherwise.",
    "compare": "Repos to return, separated by commas. No other field counts then.",
    "repos": "Two to five, separated by commas.",
    "maintained": "Not known to be archived, retired, or without a push for a year.",
    "starred": "Only the caller's own stars, or none of them. It needs a token.",
    "skip": "How many of the first results to pass over.",
    "taste": "How much the caller's own taste counts. It needs a token.",
}
FAILURES = {
    "400": "A parameter or the body is not valid.",
    "401": "The token is missing, unknown or revoked.",
    "404": "Nobody or nothing has that name.",
    "429": "Too many calls, or too many look-ups on GitHub.",
    "default": "Another refusal, such as 503 while no model is served.",
}
TOO_LONG = {"description": "The web server takes addresses of up to 8 kB.", "content": {"text/html": {}}}


class Schema(AutoSchema):
    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        failures = {
            status: self._get_response_for_code(OpenApiResponse(ErrorSerializer, meaning), status)
            for status, meaning in FAILURES.items()
        }
        return super()._get_response_bodies(direction) | failures | {"414": TOO_LONG}

    def _get_parameters(self) -> list[Any]:
        """As in the pages' forms, an empty value is the same as none."""
        return [
            each | {"allowEmptyValue": True} if each["in"] == "query" else each for each in super()._get_parameters()
        ]


def parameters(*form_classes: type[forms.Form]) -> list[OpenApiParameter]:
    return [
        OpenApiParameter(name, _type_of(field), description=MEANINGS.get(name, ""))
        for form_class in form_classes
        for name, field in form_class.base_fields.items()
    ]


def without_slashed_twins(endpoints: list[tuple], **_: Any) -> list[tuple]:
    return [endpoint for endpoint in endpoints if not endpoint[0].endswith("/")]


def _type_of(field: Any) -> dict[str, Any]:
    if isinstance(field, forms.ChoiceField):
        return {"type": "string", "enum": [str(value) for value, _ in field.widget.choices if value]}
    if isinstance(field, forms.DateField):
        return {"type": "string", "format": "date"}
    if isinstance(field, forms.IntegerField):
        kind = "number" if isinstance(field, forms.FloatField) else "integer"
        default = {"default": field.initial} if field.initial else {}
        return {"type": kind, "minimum": field.min_value, "maximum": field.max_value, **default}
    return {"type": "string", "maxLength": field.max_length}
