from catalog.jobs.progress import no_progress
from catalog.models import Repo, Star, Starrer
from recommender.picks import Visitor
from recommender.serving import shelves
from recommender.versions import training
from tests.fixtures import planted
from tests.fixtures.trained import FIRST_ID, moment


def test_a_ring_reaches_no_first_page_after_a_refresh_or_after_training(trained, imported):
    junk = [
        Repo.objects.create(full_name=f"junk-{n}/tool-{n}", language=twin.language, text=twin.text)
        for n, twin in enumerate(Repo.objects.filter(pk__lt=FIRST_ID + 8))
    ]
    today = moment(planted.FIRST_DAY + planted.DAYS - 1)
    for n in range(12):
        account = Starrer.objects.create(source="imported", login=f"simulated-ring-{n}")
        repos = [*junk, *Repo.objects.filter(stars__starrer=imported[n])]
        Star.objects.bulk_create(Star(starrer=account, repo=repo, starred_at=today, exact=True) for repo in repos)

    def shown():
        return {pick.repo for person in [None, *imported[:8]] for pick in shelves.shelf(Visitor(person)).picks}

    training.refresh(no_progress)
    assert not shown() & {*junk}
    training.train(no_progress, activate=True, config=planted.QUICK)
    assert not shown() & {*junk}
