import re
from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import get_resolver

pytestmark = pytest.mark.django_db
HERE = "http://testserver/saved?page=2"


def back_from(url):
    return parse_qs(urlsplit(url).query)["next"][0]


def test_after_a_lapsed_sign_in_every_post_leads_back_to_the_page_that_it_came_from(client):
    routes = {each[0][0][0] for _, variants in get_resolver().reverse_dict.lists() for each in variants}
    paths = {"/" + re.sub(r"%\(\w+\)s", "1", route) for route in routes}

    answers = {path: client.post(path, headers={"Referer": HERE}).get("Location", "") for path in paths}

    sent = {path: back_from(url) for path, url in answers.items() if url.startswith("/sign-in?")}
    assert {"/feedback", "/account/sync/now", "/account/delete", "/dossier/portrait", "/feed"} <= set(sent)
    assert set(sent.values()) == {HERE}


def test_a_page_is_come_back_to_and_another_sites_is_not(client):
    assert back_from(client.get("/saved/liked?page=2").url) == "/saved/liked?page=2"
    assert back_from(client.post("/feedback", headers={"Referer": "http://elsewhere.invalid/"}).url) == "/"
    assert back_from(client.post("/feedback", headers={"Referer": HERE, "HX-Request": "true"})["HX-Redirect"]) == HERE
    assert "nothing was changed" in client.get("/sign-in").text
