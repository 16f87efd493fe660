"""The one place where a query's fields are checked, whether a person, a program or Claude filled them in."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from django import forms

from catalog.errors import Refusal
from catalog.filters import RepoFilter, entries
from catalog.languages import LANGUAGES
from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.search.query import MAX_ANCHORS, MAX_RESULTS, MAX_STARS, MAX_TEXT, NAME, Query
from recommender.views.forms import complaint

GITHUB = re.compile(r"(?:https?://)?(?:www\.)?github\.com/")
MAX_ENTRIES = 10
COMMON = {  # The form shows these first.
    *("text", "without", "like", "unlike", "alternative_to", "language", "not_language", "topic", "not_topic"),
    *("min_stars", "max_stars", "maintained", "archived", "taste"),
}
RANGES = {
    ("min_stars", "max_stars"): "The fewest stars are more than the most stars.",
    ("active_since", "active_until"): "The days of the last push end before they begin.",
    ("created_since", "created_until"): "The days of creation end before they begin.",
    ("starred_since", "starred_until"): "The days of starring end before they begin.",
}


class BadQuery(Refusal):
    pass


class NamesField(forms.CharField):
    def __init__(self, label: str, most: int = MAX_ANCHORS) -> None:
        super().__init__(label=label, max_length=MAX_TEXT, required=False)
        self.most = most

    def clean(self, value: Any) -> tuple[str, ...]:
        text = GITHUB.sub("", super().clean(value))
        names = tuple(dict.fromkeys(name.rstrip("/") for name in text.replace(",", " ").split()))
        if len(names) > self.most or not all(re.fullmatch(rf"{NAME}|[^/]+/[^/]+", name) for name in names):
            raise forms.ValidationError(f"Name up to {self.most} repos, such as fzf or junegunn/fzf.")
        return names


class ListField(forms.CharField):
    def __init__(self, label: str, example: str, spellings: Mapping[str, str] | None = None) -> None:
        widget = forms.TextInput({"placeholder": f"e.g. {example}"})
        super().__init__(label=label, max_length=MAX_TEXT, required=False, widget=widget)
        self.spellings = spellings or {}

    def clean(self, value: Any) -> str:
        listed = dict.fromkeys(self.spellings.get(each.lower(), each) for each in entries(super().clean(value)))
        if len(listed) > MAX_ENTRIES:
            raise forms.ValidationError(f"List up to {MAX_ENTRIES}, with commas between them.")
        return ", ".join(listed)


def _choice(label: str, choices: Mapping[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", "Any"), *choices.items()], required=False)


def _day(label: str) -> forms.DateField:
    widget = forms.DateInput(attrs={"type": "date"})
    return forms.DateField(label=label, required=False, input_formats=["%Y-%m-%d"], widget=widget)


def _whether(label: str) -> forms.TypedChoiceField:
    choices = [("", "Either"), ("false", "No"), ("true", "Yes")]
    return forms.TypedChoiceField(label=label, choices=choices, coerce="true".__eq__, empty_value=None, required=False)


class QueryForm(forms.Form):
    text = forms.CharField(label="About", max_length=MAX_TEXT, required=False)
    without = ListField("Not about", "AI agents, crypto")
    like = NamesField("Like")
    unlike = NamesField("Unlike")
    language = ListField("Language", "Go, Rust", LANGUAGES)
    not_language = ListField("Not in language", "Java", LANGUAGES)
    topic = ListField("Topic", "cli or tui")
    not_topic = ListField("Without topic", "awesome")
    min_stars = forms.IntegerField(label="Fewest stars", min_value=0, max_value=MAX_STARS, required=False)
    max_stars = forms.IntegerField(label="Most stars", min_value=0, max_value=MAX_STARS, required=False)
    maintained = _whether("Maintained")
    archived = _whether("Archived")
    alternative_to = NamesField("Alternative to", most=1)
    taste = forms.FloatField(
        label="Your taste counts",
        min_value=0,
        max_value=1,
        required=False,
        initial=0,
        widget=forms.NumberInput(attrs={"type": "range", "step": "0.05"}),
    )
    phrase = ListField("Exact phrase", "mail client")
    not_phrase = ListField("Without phrase", "for fun")
    owner = ListField("Owner", "sharkdp")
    not_owner = ListField("Not by owner", "google")
    license = ListField("Licence", "MIT, Apache-2.0")
    not_license = ListField("Not under licence", "GPL")
    category = _choice("Category", CATEGORIES)
    maturity = _choice("Maturity", MATURITIES)
    active_since = _day("Active since")
    active_until = _day("No push after")
    created_since = _day("Created since")
    created_until = _day("Created until")
    fork = _whether("Fork")
    starred = _whether("Starred by you")
    starred_since = _day("Starred since")
    starred_until = _day("Starred until")
    compare = NamesField("Compare")
    skip = forms.IntegerField(min_value=0, max_value=MAX_RESULTS, required=False)

    def clean(self) -> None:
        data = self.cleaned_data
        for (low, high), message in RANGES.items():
            if None not in (data.get(low), data.get(high)) and data[low] > data[high]:
                self.add_error(None, message)
        if data.get("starred_since") or data.get("starred_until"):
            if data.get("starred") is False:
                self.add_error(None, "A repo that you have not starred has no day of starring.")
            data["starred"] = True

    def query(self) -> Query:
        data = dict(self.cleaned_data)
        only = RepoFilter(**{each.name: data.pop(each.name) for each in fields(RepoFilter) if each.name in data})
        data |= {
            "text": " ".join(data["text"].split()),
            "without": tuple(entries(data["without"])),
            "alternative_to": "".join(data["alternative_to"]),
            "taste": data["taste"] or 0,
            "skip": data["skip"] or 0,
        }
        return Query(only=only, **data)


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
    return form.query()
