import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import OperationalError
from django.test import Client
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from librarian.models import Spend
from unstarred_site.http import errors, middleware, operator_link
from unstarred_site.services import workers
from unstarred_site.services.address import Address


def address_seen(rf, forwarded):
    request = rf.get("/", REMOTE_ADDR="10.0.0.1", HTTP_X_FORWARDED_FOR=forwarded)
    return middleware.client_address(lambda request: request.META["REMOTE_ADDR"])(request)


@pytest.mark.parametrize(
    ("proxies", "forwarded", "seen"),
    [
        (0, "192.0.2.1", "10.0.0.1"),
        (1, "192.0.2.1", "192.0.2.1"),
        (2, "2001:db8::1, 10.0.0.2", "2001:db8::1"),
        (2, "192.0.2.1", "10.0.0.1"),
        (1, "unknown", "10.0.0.1"),
    ],
)
def test_only_trusted_proxies_name_the_visitor(rf, settings, proxies, forwarded, seen):
    settings.TRUSTED_PROXIES = proxies
    assert address_seen(rf, forwarded) == seen


def test_no_claim_of_the_visitors_changes_their_address(rf, settings):
    settings.TRUSTED_PROXIES = 1

    @hypothesis_settings(max_examples=50, derandomize=True, deadline=None)
    @given(st.lists(st.text() | st.ip_addresses().map(str)))
    def check(claims):
        assert address_seen(rf, ",".join([*claims, "192.0.2.1"])) == "192.0.2.1"

    check()


def test_health_needs_no_host_name_or_tls(db, client, settings):
    settings.SECURE_SSL_REDIRECT = True
    response = client.get("/healthz", HTTP_HOST="10.1.2.3")
    assert response.json() == {"status": "ok", "workers": {"fast": False, "slow": False}}


def test_health_fails_with_the_database(client, monkeypatch):
    def down():
        raise OperationalError

    monkeypatch.setattr(workers, "alive", down)
    assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize(
    ("status", "send"),
    [
        (400, lambda client: client.get("/", HTTP_HOST="elsewhere.example")),
        (400, lambda client: client.get("/u/a%00b")),
        (403, lambda client: client.post("/sign-out")),
        (404, lambda client: client.get("/no/such/page")),
        (413, lambda client: client.post("/", CONTENT_LENGTH=str(10**9))),
    ],
)
def test_errors_are_styled_pages(db, status, send):
    response = send(Client(enforce_csrf_checks=True))
    assert response.status_code == status
    assert "site.css" in response.text
    assert "Back to the shelf" in response.text


@pytest.mark.parametrize(("error", "status"), [(KeyError, 500), (OperationalError, 503)])
def test_the_page_for_a_crash_needs_no_database(rf, error, status):
    try:
        raise error
    except error:
        response = errors.server_error(rf.get("/"))
    assert response.status_code == status
    assert "site.css" in response.text


def test_errors_under_the_api_are_json(db, client):
    assert "nothing here" in client.get("/api/nowhere").json()["detail"]


def test_the_content_security_policy_is_strict_and_lets_sign_in_reach_github(db, client, settings):
    policy = client.get("/sign-in")["Content-Security-Policy"]
    assert "unsafe" not in policy
    assert {"default-src 'self'", f"form-action 'self' {settings.GITHUB_URL}/"} <= set(policy.split("; "))


def test_the_operators_link_works_once(db, client):
    link = operator_link.new_link("")
    assert client.get(link).url == "/"
    assert client.get("/admin/catalog/job/").status_code == 200
    assert not User.objects.get().has_usable_password()
    latecomer = Client()
    latecomer.get(link)
    assert "_auth_user_id" not in latecomer.session


def test_a_new_link_replaces_the_last_and_a_guess_gets_nothing(db, client):
    old = operator_link.new_link("")
    operator_link.new_link("")
    for link in (old, "/operator/latest"):
        client.get(link)
    assert not User.objects.exists()


def test_the_admin_asks_for_a_password_only_where_somebody_has_one(db, client):
    page = client.get("/admin/", follow=True).text
    assert "operator_link" in page
    assert 'type="password"' not in page
    User.objects.create_superuser("root", password="secret")
    assert client.post("/admin/login/?next=/admin/", {"username": "root", "password": "secret"}).url == "/admin/"


def test_printed_links_have_the_port_that_the_site_listens_on(db, settings, tmp_path):
    settings.HOME = tmp_path
    Address("0.0.0.0", 8123).record()
    assert call_command("operator_link").startswith("http://127.0.0.1:8123/operator/")
    assert call_command("invite", "Ana").startswith("http://127.0.0.1:8123/invitation/")
    assert call_command("operator_link", port=9000).startswith("http://127.0.0.1:9000/")


def test_users_and_spend_are_listed_by_login(admin_client, github, sign_in_as):
    sign_in_as(github.person("spender", 1))
    Spend.objects.create(role="librarian", user=User.objects.get(username__startswith="github:"), model="m", cost=1)
    for page in ("auth/user", "librarian/spend"):
        assert ">spender<" in admin_client.get(f"/admin/{page}/").text
