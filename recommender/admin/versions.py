"""Model versions: how each did in its test and in service, and which one is served."""

import json
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from catalog import jobs
from catalog.admin.repos import Recorded
from catalog.errors import Refusal
from recommender.admin.charts import Chart, chart
from recommender.models import ModelVersion
from recommender.templatetags.pages import percent
from recommender.versions import figures, registry
from recommender.views.forms import complaint


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices={"serve": "Serve", "retire": "Retire"})
    note = forms.CharField(max_length=1000, required=False, widget=forms.Textarea({"rows": 2, "cols": 80}))


@admin.register(ModelVersion)
class ModelVersionAdmin(Recorded):
    list_display = ["__str__", "status", "created_at", "sample", "recall", "baseline", "note"]
    list_filter = ["status"]
    ordering = ["-pk"]

    @admin.display(description="recall@100")
    def recall(self, version: ModelVersion, method: str = "shelf") -> str:
        return percent(next((each.recalls[-1][0] for each in figures.methods(version.metrics, [method])), None))

    @admin.display(description="of its baseline")
    def baseline(self, version: ModelVersion) -> str:
        return self.recall(version, figures.opponent(version))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        may_decide = self.has_change_permission(request)
        if not (may_decide if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        version = get_object_or_404(ModelVersion, pk=object_id if object_id.isdecimal() else 0)
        if request.method == "POST":
            try:
                outcome = _decide(version, DecisionForm(request.POST))
                self.log_change(request, version, outcome)
                self.message_user(request, outcome)
            except Refusal as refusal:
                self.message_user(request, str(refusal), messages.ERROR)
            return redirect(request.path)
        methods = figures.methods(version.metrics)
        context = {
            "title": str(version),
            "opts": self.opts,
            "version": version,
            "form": DecisionForm() if may_decide else None,
            "unservable": _why_unservable(version),
            "methods": methods,
            "charts": _charts(methods, version.metrics.get("calibration", [])),
            "sources": sorted(version.metrics.get("sources", {}).items(), key=lambda each: -each[1]["absolute"]),
            "weeks": figures.live(version),
            "config": json.dumps(version.config, indent=2),
        }
        return render(request, "admin/recommender/version.html", self.admin_site.each_context(request) | context)


def _why_unservable(version: ModelVersion) -> str:
    try:
        registry.require_servable(version)
    except Refusal as refusal:
        return str(refusal)
    return ""


def _decide(version: ModelVersion, form: DecisionForm) -> str:
    if not form.is_valid():
        raise Refusal(complaint(form))
    decision, note = form.cleaned_data["decision"], form.cleaned_data["note"]
    if decision == "retire":
        registry.retire(version, note)
        return f"{version} is retired."
    registry.require_servable(version)
    jobs.start("refresh", "--serve", version.pk, f"--note={note}")
    return f"The workers are switching to {version}. It takes up to a minute, and needs no restart."


def _charts(methods: list[figures.Method], calibration: list[list[float]]) -> list[Chart]:
    curves = {each.label: list(enumerate(each.figures.get("curve", []), 1)) for each in methods}
    top = max((predicted for predicted, *_ in calibration), default=0)
    reliability = {"Observed": calibration, "Perfectly calibrated": [[0.0, 0.0], [top, top]]} if calibration else {}
    drawn = [
        chart("Hidden stars found", "Length of the shelf", curves),
        chart("Picks that were starred", "Predicted probability", reliability, 100, "%"),
    ]
    return [each for each in drawn if each]
