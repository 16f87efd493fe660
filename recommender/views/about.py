from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recommender.models import ModelVersion
from recommender.versions import figures


@require_safe
def about(request: HttpRequest) -> HttpResponse:
    version = ModelVersion.objects.served()
    methods = (
        figures.methods(version.metrics, only=("shelf", "github_trending", figures.opponent(version)))
        if version
        else []
    )
    return render(request, "about.html", {"version": version, "methods": methods, "sources": figures.corpus_sources()})
