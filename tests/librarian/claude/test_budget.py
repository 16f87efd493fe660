from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import AnonymousUser, User
from django.db import connection
from django.utils import timezone

from librarian.claude import budget, client
from librarian.claude.budget import OverBudget, Unavailable
from librarian.claude.prices import Tokens
from librarian.models import Role, Spend
from tests.fixtures.claude_replies import OVERLOADED, RATE_LIMITED, Error, Reply

pytestmark = pytest.mark.django_db
SONNET = "claude-sonnet-5-6"
HELLO = client.request(SONNET, max_tokens=1000, messages=[{"role": "user", "content": "Hello"}])


@pytest.fixture(autouse=True)
def caps(settings):
    settings.CLAUDE_DAILY_BUDGET, settings.CLAUDE_PERSON_BUDGET = 1.0, 0.3


def reserve(user, dollars, role=Role.LIBRARIAN):
    return budget.reserve(role, user, SONNET, Decimal(dollars))


def test_each_kind_of_token_has_its_price_and_batches_cost_half():
    tokens = Tokens(input=1_000_000, output=100_000, cache_read=2_000_000, cache_write=400_000)
    assert tokens.cost(SONNET) == Decimal("4.2")
    assert tokens.cost(SONNET, batch=True) == Decimal("2.1")


def test_a_model_without_a_price_is_charged_as_the_dearest_unless_the_operator_sets_one(settings):
    assert Tokens(input=1_000_000).cost("local") == 4
    settings.CLAUDE_OTHER_PRICE = 0, 0
    assert Tokens(input=1_000_000).cost("local") == 0


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("people", "allowed"), [(1, 3), (16, 10)])
def test_caps_hold_when_requests_arrive_together(people, allowed):
    users = [User.objects.create_user(f"person-{number}") for number in range(people)]

    def attempt(number):
        try:
            return bool(reserve(users[number % people], "0.1"))
        except OverBudget:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(16) as pool:
        assert sum(pool.map(attempt, range(16))) == Spend.objects.count() == allowed


def test_the_budget_renews_each_day(user):
    reserve(user, "0.3")
    Spend.objects.update(day=timezone.localdate() - timedelta(days=1))
    assert budget.remaining(Role.LIBRARIAN, user)[0] == Decimal("0.3")


def test_fingerprints_leave_half_of_the_day_to_visitors(user):
    reserve(None, "0.5", Role.FINGERPRINT)
    with pytest.raises(OverBudget, match="fingerprints"):
        reserve(None, "0.01", Role.FINGERPRINT)
    assert reserve(user, "0.3")


def test_deleting_an_account_does_not_refill_the_day(settings, user):
    settings.CLAUDE_PERSON_BUDGET = 1.0
    reserve(user, "0.9")
    user.delete()
    with pytest.raises(OverBudget, match="This site's"):
        reserve(User.objects.create_user("again"), "0.2")


def test_anonymous_visitors_cause_no_call_unless_allowed_and_then_share_one_cap(claude, settings):
    with pytest.raises(Unavailable, match="signed in"):
        client.ask(Role.LIBRARIAN, AnonymousUser(), HELLO)
    assert not claude.requests
    settings.CLAUDE_FOR_ANONYMOUS = True
    client.ask(Role.LIBRARIAN, AnonymousUser(), HELLO)
    with pytest.raises(OverBudget):
        reserve(AnonymousUser(), "0.3")


def test_a_call_is_settled_at_what_it_used(claude, user):
    usage = client.ask(Role.DOSSIER, user, HELLO).usage
    spend = Spend.objects.get(role=Role.DOSSIER, user=user, settled=True)
    assert (spend.input_tokens, spend.output_tokens, spend.cache_read_tokens) == (usage.input_tokens, 50, 10)
    assert spend.cost == Decimal(2 * usage.input_tokens + 501) / 1_000_000


def test_a_call_that_might_pass_the_cap_is_not_made(claude, user):
    reserve(user, "0.295")
    with pytest.raises(OverBudget, match="Your share"):
        client.ask(Role.LIBRARIAN, user, HELLO)
    assert not claude.requests


@pytest.mark.parametrize("error", [RATE_LIMITED, OVERLOADED, Error(400), Error(401)])
def test_a_rejected_call_is_free_and_not_repeated(claude, user, error):
    claude.play(error)
    with pytest.raises(client.Failed):
        client.ask(Role.LIBRARIAN, user, HELLO)
    assert (len(claude.requests), Spend.objects.get().cost) == (1, 0)


def test_a_server_that_is_down_costs_nothing(claude, user):
    claude.shutdown()
    claude.server_close()
    with pytest.raises(client.Failed, match="could not be reached"):
        client.ask(Role.LIBRARIAN, user, HELLO)
    assert Spend.objects.get().cost == 0


@pytest.mark.parametrize("breaks", ["silence", "error", "reset"])
def test_a_stream_that_breaks_off_keeps_its_reservation(claude, user, breaks):
    claude.play(Reply("Half an ans", breaks=breaks))
    with pytest.raises(client.Failed):
        list(client.stream(Role.LIBRARIAN, user, HELLO))
    assert Spend.objects.get(settled=False).cost == Tokens.at_most(HELLO).cost(SONNET)


@pytest.mark.parametrize("extra", [{"thinking": {"type": "disabled"}}, {"tool_choice": {"type": "any"}}])
def test_the_stand_in_enforces_the_documented_rules(claude, user, extra):
    with pytest.raises(client.Failed, match="400"):
        client.ask(Role.LIBRARIAN, user, HELLO | extra)
    assert claude.violations.pop()


def test_deleting_an_account_and_signing_in_again_refills_nothing():
    reserve(user := User.objects.create_user("github:1"), "0.25")
    user.delete()
    with pytest.raises(OverBudget):
        reserve(User.objects.create_user("github:1"), "0.25")
    assert reserve(AnonymousUser(), "0.25")


def test_server_errors_spend_nobodys_day(claude, user):
    claude.play(*[Error(500)] * 30)
    for _ in range(30):
        with pytest.raises(client.Failed):
            client.ask(Role.LIBRARIAN, user, HELLO)
    assert not Spend.objects.exclude(cost=0).exists()
    assert client.text_of(client.ask(Role.LIBRARIAN, user, HELLO))


@pytest.mark.parametrize("loss", [Error(502), Reply("Half an ans", breaks="silence")])
def test_lost_replies_cost_the_person_nothing_and_the_site_little(claude, user, loss):
    claude.default = lambda body: loss
    for _ in range(12):
        with pytest.raises(client.Failed):
            list(client.stream(Role.LIBRARIAN, user, HELLO))
    assert budget.remaining(Role.LIBRARIAN, user)[0] == Decimal("0.3")
    assert len(claude.requests) == Spend.objects.exclude(cost=0).count() == 3
