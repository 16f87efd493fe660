from catalog.models import Repo
from catalog.public.takeovers import undo_takeovers
from catalog.text import vectors


def tidy() -> None:
    undo_takeovers(Repo.objects.all())
    vectors.prune_unused()
