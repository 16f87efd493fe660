"""The one place where a query's fields are checked, whether a person, a program or Claude filled them in."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms

from catalog.errors import Refusal
from catalog.filters import RepoFilter
from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.search.query import MAX_ANCHORS, MAX_STARS, MAX_TEXT, NAME, Query
from recommender.views.forms import complaint

GITHUB = re.compile(r"(?:https?://)?(?:www\.)?github\.com/")


class BadQuery(Refusal):
    pass


class NamesField(forms.CharField):
    def clean(self, value: Any) -> tuple[str, ...]:
        text = GITHUB.sub("", super().clean(value))
        names = tuple(dict.fromkeys(name.rstrip("/") for name in text.replace(",", " ").split()))
        if len(names) > MAX_ANCHORS or not all(re.fullmatch(rf"{NAME}|[^/]+/[^/]+", name) for name in names):
            raise forms.ValidationError(f"Name up to {MAX_ANCHORS} repos, such as fzf or junegunn/fzf.")
        return names


def _choice(label: str, choices: Mapping[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", "Any"), *choices.items()], required=False)


class QueryForm(forms.Form):
    text = forms.CharField(label="About", max_length=MAX_TEXT, required=False)
    like = NamesField(max_length=MAX_TEXT, required=False)
    unlike = NamesField(max_length=MAX_TEXT, required=False)
    language = forms.CharField(max_length=100, required=False)
    topic = forms.CharField(max_length=100, required=False)
    category = _choice("Category", CATEGORIES)
    maturity = _choice("Maturity", MATURITIES)
    min_stars = forms.IntegerField(label="Fewest stars", min_value=0, max_value=MAX_STARS, required=False)
    max_stars = forms.IntegerField(label="Most stars", min_value=0, max_value=MAX_STARS, required=False)
    active_since = forms.DateField(
        required=False, input_formats=["%Y-%m-%d"], widget=forms.DateInput(attrs={"type": "date"})
    )
    archived = forms.TypedChoiceField(
        choices=[("", "Either"), ("false", "No"), ("true", "Yes")],
        coerce="true".__eq__,
        empty_value=None,
        required=False,
    )
    taste = forms.FloatField(
        label="Your taste counts",
        min_value=0,
        max_value=1,
        required=False,
        initial=0,
        widget=forms.NumberInput(attrs={"type": "range", "step": "0.05"}),
    )


def as_text(params: Mapping[str, Any]) -> dict[str, str]:
    """JSON values as a browser would send them."""
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in params.items()
        if value is not None
    }


def query_from(params: Mapping[str, Any]) -> Query:
    """The inverse of `Query.params`. Raises BadQuery."""
    form = QueryForm(as_text(params))
    if not form.is_valid():
        raise BadQuery(complaint(form))
    fields = dict(form.cleaned_data)
    text, like, unlike, taste = (fields.pop(name) for name in ("text", "like", "unlike", "taste"))
    if None not in (fields["min_stars"], fields["max_stars"]) and fields["min_stars"] > fields["max_stars"]:
        raise BadQuery("The fewest stars are more than the most stars.")
    return Query(" ".join(text.split()), like, unlike, RepoFilter(**fields), taste or 0)
