from datetime import datetime

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.syndication.views import Feed as FeedView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.views.decorators.http import require_POST

from accounts.access import personal
from recommender.feedback import feeds
from recommender.models import Feed, FeedEntry
from recommender.views.controls import checked_shelf, remembered

# XML has no way to write these, and GitHub's descriptions do contain them.
UNWRITABLE = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ")


class WeeklyPicks(FeedView):
    feed_type = Atom1Feed
    title = author_name = "unstarred"
    subtitle = "Ten repos a week that you would have starred already, if you had seen them."

    def link(self) -> str:
        return reverse("home")

    def get_object(self, request: HttpRequest, token: str) -> Feed:
        return get_object_or_404(Feed.objects.select_related("user"), token=token, user__is_active=True)

    def items(self, feed: Feed) -> list[FeedEntry]:
        return feeds.entries(feed.user, checked_shelf(remembered(feed.user)).options())

    def item_title(self, entry: FeedEntry) -> str:
        return entry.repo.full_name.translate(UNWRITABLE)

    def item_description(self, entry: FeedEntry) -> str:
        return render_to_string("feed_entry.html", {"entry": entry, "repo": entry.repo}).translate(UNWRITABLE)

    def item_link(self, entry: FeedEntry) -> str:
        return entry.repo.get_absolute_url()

    def item_updateddate(self, entry: FeedEntry) -> datetime:
        return entry.created_at


@require_POST
@personal
def switch(request: HttpRequest, user: User) -> HttpResponse:
    if "revoke" in request.POST:
        feeds.revoke(user)
        messages.success(request, "Your feed is off, and its address no longer works.")
    else:
        feeds.issue(user)
        messages.success(request, "Your feed has a new address. Add it to your feed reader.")
    return redirect("saved")
