from django.urls import path, re_path

from recommender.views import about, controls, details, feed, feedback, refusals, repo, shelf

urlpatterns = [
    path("", shelf.home, name="home"),
    path("u", shelf.public, name="look-up"),
    path("u/<path:login>", shelf.public, name="shelf"),
    path("r/<owner>/<name>", repo.repo, name="repo"),
    path("details", details.details, name="details"),
    path("about", about.about, name="about"),
    path("waiting", refusals.waiting, name="waiting"),
    path("feedback", feedback.give_feedback, name="feedback"),
    path("feedback/start", feedback.keep_start, name="keep-start"),
    path("feedback/interest", feedback.drop_interest, name="drop-interest"),
    path("controls", controls.remember, name="remember-controls"),
    path("saved", feedback.list_feedback, name="saved"),
    path("saved/<slug:kind>", feedback.list_feedback, name="feedback-list"),
    re_path(r"^saved\.(?P<extension>csv|json|md)$", feedback.download, name="download-saved"),
    path("feed", feed.switch, name="switch-feed"),
    path("feed/<slug:token>.atom", feed.WeeklyPicks(), name="feed"),
]
