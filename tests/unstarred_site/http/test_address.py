"""The site under a path, under several names, and behind proxies that are set up in different ways."""

import re
from urllib.parse import urljoin, urlsplit

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.urls import is_valid_path, set_script_prefix
from selectolax.lexbor import LexborHTMLParser

from catalog.models import Repo
from recommender.feedback import actions, feeds
from tests.fixtures.urls import fixed_paths
from unstarred_site import deployment
from unstarred_site.environment import CHECKOUT
from unstarred_site.http import operator_link

PREFIX = "/under/here"
ADDRESS_ATTRIBUTES = re.compile(r"href|src|(form)?action|data-(path|url)|(hx|sse)-(get|post|put|patch|delete|connect)")
ADDRESS_HEADERS = ("Location", "HX-Redirect", "HX-Location", "HX-Push-Url", "HX-Replace-Url")
WRITTEN_FROM_THE_ROOT = {
    "templates/**/*.*": r"""(href|src|action|url|hx-\w+|sse-connect)=["']/|{% else %}/[?\w]""",
    "static/*.js": r"""(fetch\(|EventSource\(|URL\(|location(\.href)? = |assign\()["'`]/""",
    "static/*.css": r"""url\(["']?/""",
    "[alru]*/**/*.py": r"""(edirect|push_url|absolute_uri)\((response, )?f?"/|request\.path( == |\.startswith\()"/""",
}


@pytest.fixture
def at(settings, monkeypatch):
    """Puts the site at an address, as UNSTARRED_URL and UNSTARRED_HOSTS do."""

    def place(url, hosts=""):
        monkeypatch.setenv("UNSTARRED_HOSTS", hosts)
        settings.PUBLIC_URL, settings.FORCE_SCRIPT_NAME = url, deployment.path_prefix(url)
        settings.ALLOWED_HOSTS, settings.CSRF_TRUSTED_ORIGINS = deployment.hosts_and_origins(url)
        settings.STATIC_URL = f"{settings.FORCE_SCRIPT_NAME}/static/"
        set_script_prefix(settings.FORCE_SCRIPT_NAME)

    yield place
    set_script_prefix("")


def addresses_in(response):
    found = [response[header] for header in ADDRESS_HEADERS if header in response]
    if not response.streaming and "html" in response.get("Content-Type", ""):
        for node in LexborHTMLParser(response.text).css("*"):
            found += [value for name, value in node.attributes.items() if value and ADDRESS_ATTRIBUTES.fullmatch(name)]
    elif not response.streaming:
        found += re.findall(r'http://testserver[^"<&\s]*', response.content.decode(errors="replace"))
    return found


def escapes(client, paths):
    """Follows one link to each kind of page, and lists the addresses on our host that are outside the prefix."""
    found, kinds, queue = set(), set(), [PREFIX + path for path in paths]
    for path in queue:
        response = client.get(path)
        assert response.status_code < 500, path
        for address in addresses_in(response):
            target = urlsplit(urljoin(f"http://testserver{path}", address))
            if target.netloc != "testserver":
                continue
            if not f"{target.path}/".startswith(f"{PREFIX}/"):
                found.add(f"{address} on {path}")
            elif target.path.startswith(f"{PREFIX}/static/"):
                if target.path not in kinds:
                    kinds.add(target.path)
                    assert client.get(target.path).status_code == 200, address
            elif (page := is_valid_path(target.path.removeprefix(PREFIX))) and page.route not in kinds:
                kinds.add(page.route)
                if target.path not in queue and "{" not in address:
                    queue.append(target.path)
    return sorted(found)


def test_no_link_form_script_style_or_redirect_leaves_the_path(at, somebody, client):
    actions.give(somebody, Repo.objects.named("django/django").get(), "saved")
    feeds.issue(somebody)
    somebody.is_staff = somebody.is_superuser = True
    somebody.save()
    at(f"http://testserver{PREFIX}")
    more = ["/admin/", "/x", "/?into=rust&repo=django/django", "/search?q=terminal", "/u/sample-001/dossier"]
    more += ["/api/v1/shelf/sample-001?limit=1", f"/feed/{somebody.feed.token}.atom"]

    assert escapes(somebody.client, [*fixed_paths(), *more]) == []
    assert escapes(client, ["/", "/account", "/admin/", "/saved", "/operator/used", "/u?login=sample-001"]) == []
    assert somebody.client.post(f"{PREFIX}/sign-out").url == f"{PREFIX}/"
    assert client.get(f"{PREFIX}/api/v1/schema").json()["servers"] == [{"url": PREFIX}]


@pytest.mark.parametrize("files", WRITTEN_FROM_THE_ROOT)
def test_no_address_is_written_from_the_root(files):
    """For the states of a page that no walk reaches. Use {% url %}, `reverse` and `request.path_info`."""
    lines = [(path, line) for path in CHECKOUT.glob(files) for line in path.read_text().splitlines()]
    assert lines
    assert [f"{path}: {line}" for path, line in lines if re.search(WRITTEN_FROM_THE_ROOT[files], line)] == []


@pytest.mark.parametrize("prefix", ["/stars", "/account"])
@pytest.mark.parametrize("proxy_strips", [False, True])
def test_a_proxy_may_pass_the_path_or_take_it_off(db, at, client, prefix, proxy_strips):
    at(f"http://testserver{prefix}")
    sent = "" if proxy_strips else prefix
    assert f'href="{prefix}/static/site.css"' in client.get(f"{sent}/sign-in").text
    assert client.get(f"{sent}/static/site.css").status_code == 200
    assert client.get(f"{sent}/healthz").status_code == 200
    for page in ("/account", "/account/tokens"):
        assert client.get(sent + page).url == f"{prefix}/sign-in?next={prefix}{page}"
    assert Client().get(f"{prefix}?into=rust").url == f"{prefix}/?into=rust"


def test_the_operators_link_has_the_path_once(db, at):
    at("http://nas.lan:8480/stars")
    assert operator_link.new_link("http://nas.lan:8480/stars").startswith("http://nas.lan:8480/stars/operator/")


@pytest.mark.parametrize(
    ("origin", "host"),
    [
        ("nas.lan:8480", "nas.lan:8480"),
        ("nas.lan:8480", "nas.lan"),  # nginx's $host
        ("nas.lan:8480", "127.0.0.1:8000"),  # nginx's default
        ("nas.local:8480", "nas.local"),
        ("192.0.2.5:9000", "192.0.2.5:9000"),
        ("[2001:db8::5]:8480", "[2001:db8::5]:8480"),
    ],
)
def test_forms_work_under_every_name_whatever_the_proxy_makes_of_the_host(db, at, origin, host):
    at("http://nas.lan:8480/stars", "NAS.local, 192.0.2.5:9000,[2001:db8::5]")
    headers = {"Host": host, "Origin": f"http://{origin}", "X-Forwarded-For": "192.0.2.9"}
    client = Client(enforce_csrf_checks=True, headers=headers)
    page = client.get("/stars/sign-in")
    assert client.post("/stars/sign-out", {"csrfmiddlewaretoken": page.context["csrf_token"]}).url == "/stars/"
    if origin == "nas.lan:8480":
        assert page.wsgi_request.build_absolute_uri() == "http://nas.lan:8480/stars/sign-in"


@pytest.mark.parametrize(
    ("url", "headers", "words"),
    [
        ("", {"Host": "nas.lan:8480"}, "set UNSTARRED_URL"),
        ("http://nas.lan", {"Host": "nas.local"}, "add that name to UNSTARRED_HOSTS"),
        ("https://nas.lan", {"Host": "nas.lan"}, "X-Forwarded-Proto"),
        ("http://nas.lan", {"Host": "nas.lan", "Origin": "https://nas.lan"}, "set UNSTARRED_URL"),
    ],
)
def test_a_wrong_host_or_proxy_gets_the_setting_to_change(db, at, url, headers, words):
    at(url)
    response = Client(enforce_csrf_checks=True).post("/sign-out", headers=headers)
    assert response.status_code in (400, 403)
    assert words in response.text


@pytest.mark.parametrize(
    ("url", "hosts", "setting"),
    [
        ("http://a/b?c", "", "URL"),
        ("http://a/b c", "", "URL"),
        ("http://a/..", "", "URL"),
        ("http://a", "http://b", "HOSTS"),
        ("", "b", "HOSTS"),
    ],
)
def test_an_address_that_cannot_work_is_refused_by_name(at, url, hosts, setting):
    with pytest.raises(ImproperlyConfigured, match=f"^UNSTARRED_{setting}"):
        at(url, hosts)
