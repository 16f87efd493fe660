"""What a shelf's address says, and what people post."""

import re
from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

from catalog.filters import RepoFilter
from catalog.vocabulary import CATEGORIES
from recommender.models import Feedback, Mute, Report, Snapshot
from recommender.picks import MAX_DEPTH, Options, View
from recommender.serving.facets import Facets

PAGE_SIZE = Options().limit
VIEWS = {View.FOR_YOU: "For you", View.GEMS: "Hidden gems", View.RISING: "Rising"}
SIZES = {
    "tiny": ("Under 100 stars", None, 99),
    "small": ("100 to 999 stars", 100, 999),
    "medium": ("1k to 10k stars", 1000, 9999),
    "large": ("10k stars or more", 10_000, None),
}
ACTIVITY = {"month": ("Past month", 31), "half-year": ("Past six months", 183), "year": ("Past year", 366)}
SCRIPTS = {"latin": "Latin script", "cjk": "Chinese, Japanese or Korean", "cyrillic": "Cyrillic"}


def _optional(labels: dict[str, str], **more: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices={"": "Any", **labels}, required=False, **more)


class ShelfForm(forms.Form):
    FILTERS = ("language", "topic", "category", "size", "active", "script")
    DEFAULTS = {"view": View.FOR_YOU, "adventure": "50", "page": "1"}

    view = forms.ChoiceField(choices=VIEWS, required=False)
    interest = forms.CharField(max_length=300, required=False)
    adventure = forms.IntegerField(min_value=0, max_value=100, required=False)
    page = forms.IntegerField(min_value=1, max_value=-(-MAX_DEPTH // PAGE_SIZE), required=False)
    language = forms.CharField(max_length=100, required=False)
    topic = forms.CharField(max_length=100, required=False)
    category = _optional(CATEGORIES)
    size = _optional({key: label for key, (label, _, _) in SIZES.items()})
    active = _optional({key: label for key, (label, _) in ACTIVITY.items()}, label="Last active")
    script = _optional(SCRIPTS, label="Described in")

    def clean_topic(self) -> str:
        return "-".join(self.cleaned_data["topic"].lower().split())

    def clean_page(self) -> int:
        return self.cleaned_data["page"] or 1

    def clean_adventure(self) -> int:
        given = self.cleaned_data["adventure"]
        return int(self.DEFAULTS["adventure"]) if given is None else given

    def offer(self, facets: Facets) -> None:
        """Fit the controls to the catalogue, always keeping those in use."""
        languages = {name.lower(): name for name in facets.languages}
        if chosen := self.cleaned_data["language"]:
            languages[chosen.lower()] = chosen
        choices = {name: getattr(field, "choices", []) for name, field in self.fields.items()}
        choices["language"] = [("", "Any"), *((name, name) for name in languages.values())]
        useful = [name for name in self.FILTERS if name not in facets.unknown or self.cleaned_data[name]]
        self.offered = [(self[name], choices[name]) for name in useful]

    def options(self, focus: frozenset[int] = frozenset()) -> Options:
        data = self.cleaned_data
        return Options(
            offset=(data["page"] - 1) * PAGE_SIZE,
            view=View(data["view"] or View.FOR_YOU),
            adventure=data["adventure"] / 100,
            only=self.repo_filter(),
            focus=focus,
        )

    def repo_filter(self) -> RepoFilter:
        data = self.cleaned_data
        _, min_stars, max_stars = SIZES.get(data["size"], ("", None, None))
        active_since = None
        if data["active"]:
            snapshot = Snapshot.objects.current()
            today = (snapshot and snapshot.now) or timezone.localdate()
            active_since = today - timedelta(days=ACTIVITY[data["active"]][1])
        return RepoFilter(
            **{name: data[name] for name in ("language", "topic", "category", "script")},
            min_stars=min_stars,
            max_stars=max_stars,
            active_since=active_since,
        )


class GiveFeedbackForm(forms.Form):
    """One button's press: `do` or `undo` is a kind and what it applies to, as in "saved:owner/name" or "topic:vim"."""

    PATTERN = f"^({'|'.join([*Feedback.Kind.values, *Mute.Kind.values])}):."

    do = forms.RegexField(PATTERN, required=False)
    undo = forms.RegexField(PATTERN, required=False)
    subject = forms.CharField(required=False, help_text="Typed, to be muted.")
    card = forms.CharField(required=False, help_text="The repo on whose card the button is.")

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("subject"):
            data["do"] = f"{Mute.Kind.SUBJECT}:{data['subject']}"
        if bool(data.get("do")) == bool(data.get("undo")):
            raise forms.ValidationError("Say one thing to do or to undo.")
        data["kind"], data["target"] = (data.get("do") or data["undo"]).split(":", 1)
        if data["kind"] == Mute.Kind.SUBJECT:
            data["target"] = re.sub("^no (more )?", "", " ".join(data["target"].split()), flags=re.IGNORECASE)
            if "," in data["target"] or not re.search(r"\w", data["target"]):
                raise forms.ValidationError("Name one subject in a few words, such as AI agents.")
        if len(data["target"].lower()) > 200:
            raise forms.ValidationError("No name is longer than 200 characters.")


class ReportForm(forms.ModelForm):
    class Meta:
        model = Report
        fields = ["reason", "note"]
        labels = {"reason": "What is wrong?", "note": "Details, if any"}
        widgets = {"note": forms.Textarea({"rows": 3})}


def complaint(form: forms.BaseForm) -> str:
    """Everything that is wrong with a form, as a line of text."""
    return " ".join(
        " ".join(map(str, errors)) if field == "__all__" else f"{field}: {' '.join(map(str, errors))}"
        for field, errors in form.errors.items()
    )
