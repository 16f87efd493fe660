"""Uses a site as its operator and visitors would, then makes a backup and notes what the site answered.

This runs in a process of its own on the code of b375f5c, so every name that it imports is that commit's.
"""

import json
import re
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from unstarred_site.cli import site


def main():
    from catalog.github import quota

    quota.PACE = timedelta()
    call_command("import_stars", "stars.csv", "--repos", "repos.csv")
    train(seed=1)
    call_command("remove_login", "reader-1")
    people = {login: sign_in(login) for login in ("public-person", "private-person")}
    run_fast_tasks()
    stranger = browser()
    get(stranger, "/u/looked-up")  # Its tasks stay in the queue.
    train(seed=2)

    notes = {"people": {login: use(client) for login, client in people.items()}}
    talk_to_claude(people["public-person"])
    queue_work()
    for login, client in people.items():
        notes["people"][login] |= {
            "shelf": get(client, "/api/v1/me/shelf").json(),
            "export": json.loads(get(client, "/account/export").getvalue()),
        }
    logins = [*(f"reader-{number}" for number in range(0, 60, 5)), "public-person", "looked-up"]
    notes["shelves"] = {login: get(stranger, f"/api/v1/shelf/{login}").json() for login in logins}
    notes["operator"] = operator_session()
    call_command("backup", "backup.zip")
    Path("notes.json").write_text(json.dumps(notes))


def train(seed):
    """As the `train` command does, with fewer steps and trees."""
    from recommender.engine.ranker import RankerConfig
    from recommender.engine.tower_training import TowerConfig

    from recommender import snapshots, training

    towers = TowerConfig(min_steps=40, max_steps=40, batch=128)
    ranker = RankerConfig(trees=30, learning_rate=0.15, min_data_in_leaf=30)
    config = training.Config(seed=seed, histories=120, towers=towers, ranker=ranker)
    training.train(snapshots.quietly, activate=True, config=config)


def browser():
    return Client(headers={"host": "localhost"})


def get(client, path):
    response = client.get(path)
    assert response.status_code == 200, (path, response.status_code)
    return response


def sign_in(login):
    client = browser()
    consent = httpx.get(f"{client.post('/login/github/').url}&login={login}", trust_env=False)
    back = urlsplit(consent.headers["location"])
    client.get(f"{back.path}?{back.query}")
    return client


def operator_session():
    from unstarred_site.operator_link import new_link

    (client := browser()).get(new_link(""))
    return client.cookies["sessionid"].value


def run_fast_tasks():
    from tests.fixtures.github import run_tasks

    run_tasks()


def use(client):
    """Sees a shelf, gives each kind of feedback, and returns the person's credentials."""
    picks = re.findall(r'<article [^>]*data-repo="([^"]+)"', get(client, "/").text)
    star = json.loads(get(client, "/account/export").getvalue())["stars"][0]["full_name"]
    for path in (
        f"feedback/saved/{picks[0]}",
        f"feedback/liked/{picks[1]}",
        f"feedback/dismissed/{picks[2]}",
        f"feedback/ignored/{star}",
        f"mutes/owner/{picks[3].partition('/')[0]}",
        "mutes/topic/clusters",
    ):
        assert client.put(f"/api/v1/me/{path}").status_code == 204, path
    client.post("/feed")
    feed = re.search(r"/feed/[\w-]+\.atom", get(client, "/saved").text)[0]
    get(browser(), feed)
    token = re.search(r"unstarred_[\w-]{43}", client.post("/account/tokens", {"name": "laptop"}).text)[0]
    return {"session": client.cookies["sessionid"].value, "token": token, "feed": feed}


def talk_to_claude(client):
    client.post("/librarian", {"question": "A file manager, please"})
    client.post("/dossier/portrait")


def queue_work():
    """With the look-up's and the removal's, this leaves every kind of task in the queue."""
    from django_q.conf import Conf
    from django_q.models import Schedule
    from django_q.scheduler import scheduler

    from accounts import sync
    from accounts.models import Account
    from unstarred_site import schedule

    sync.queue(Account.objects.filter(starrer__login="public-person"))
    schedule.begin()
    Schedule.objects.filter(name="tidy").update(next_run=timezone.now())
    Conf.CLUSTER_NAME = "slow"
    scheduler()


if __name__ == "__main__":
    with site():
        main()
