"""Query strings. The pages' forms do the checking, and these add only what a program needs besides."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from django import forms

from catalog.errors import Refusal
from librarian.search.query import MAX_RESULTS, MAX_TEXT
from recommender.feedback.actions import MAX_FEEDBACK_ROWS
from recommender.models import Feedback
from recommender.picks import MAX_DEPTH, Options
from recommender.views.forms import PAGE_SIZE, ShelfForm, complaint


class Count(forms.IntegerField):
    def __init__(self, default: int, most: int) -> None:
        super().__init__(min_value=1, max_value=most, initial=default, required=False)

    def clean(self, value: Any) -> int:
        return super().clean(value) or self.initial


class LimitForm(forms.Form):
    limit = Count(PAGE_SIZE, MAX_RESULTS)


class SimilarForm(LimitForm):
    by = forms.ChoiceField(choices={"stars": "Starred together", "purpose": "Does a similar thing"}, required=False)


class CompareForm(forms.Form):
    repos = forms.CharField(max_length=MAX_TEXT, required=False)


class FeedbackForm(LimitForm):
    page = Count(1, MAX_FEEDBACK_ROWS)
    kind = forms.ChoiceField(choices=Feedback.Kind, required=False)


class PagedShelfForm(ShelfForm):
    limit = Count(PAGE_SIZE, MAX_DEPTH)
    page = Count(1, MAX_DEPTH)

    def options(self, focus: frozenset[int] = frozenset()) -> Options:
        limit, page = self.cleaned_data["limit"], self.cleaned_data["page"]
        return replace(super().options(focus), limit=limit, offset=(page - 1) * limit)


Form = TypeVar("Form", bound=forms.Form)


def checked(form_class: type[Form], data: Mapping[str, Any]) -> Form:
    form = form_class(data)
    if not form.is_valid():
        raise Refusal(complaint(form))
    return form
