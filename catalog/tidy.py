from catalog.details import queue
from catalog.models import Repo
from catalog.public.takeovers import undo_takeovers
from catalog.text import vectors


def tidy() -> None:
    undo_takeovers(Repo.objects.all())
    queue.resume()  # In case its worker was killed.
    vectors.prune_unused()
