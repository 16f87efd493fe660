from datetime import timedelta

import feedparser
from django.db.models import F

from catalog.models import Repo
from recommender.feedback import feeds
from tests.fixtures.people import cards


def read(client, feed, part="title"):
    response = client.get(f"/feed/{feed.token}.atom")
    parsed = feedparser.parse(response.content)
    assert (parsed.version, parsed.bozo) == ("atom10", False)
    return [entry[part] for entry in parsed.entries]


def test_each_week_brings_ten_picks_that_were_never_shown(client, somebody):
    seen = cards(somebody.client.get("/"))
    feed = feeds.issue(somebody)

    first = read(client, feed)
    assert read(client, feed) == first
    somebody.feed_entries.update(created_at=F("created_at") - timedelta(days=7))
    both = read(client, feed)

    assert (len(first), len(set(both)), both[10:]) == (10, 20, first)
    assert not set(both) & set(seen)


def test_dismissed_and_blocked_repos_leave_the_feed_and_odd_text_cannot_break_it(client, somebody):
    feed = feeds.issue(somebody)
    first = read(client, feed)
    somebody.client.post("/feedback", {"do": f"dismissed:{first[0]}"})
    Repo.objects.named(first[1]).update(blocked=True)
    Repo.objects.named(first[2]).update(description="\x1b[1m]]> <script>\uffff")

    assert read(client, feed) == first[2:]
    assert "&lt;script&gt;" in read(client, feed, "summary")[0]


def test_a_replaced_or_revoked_address_stops_working(client, somebody):
    old, new = feeds.issue(somebody).token, feeds.issue(somebody).token
    assert [client.get(f"/feed/{token}.atom").status_code for token in (old, new)] == [404, 200]

    feeds.revoke(somebody)

    assert client.get(f"/feed/{new}.atom").status_code == 404
