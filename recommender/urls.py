from django.urls import path
from django.views.generic import TemplateView

page = TemplateView.as_view(template_name="base.html")
urlpatterns = [
    path("", page, name="home"),
    path("u/<login>", page, name="shelf"),
    path("r/<owner>/<name>", page, name="repo"),
    path("about", page, name="about"),
]
