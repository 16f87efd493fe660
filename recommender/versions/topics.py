"""The topics that simulated specialists are drawn from."""

from collections import defaultdict

import numpy as np

from catalog.models import Repo
from recommender.engine.training.specialists import Topics

SPECIALISTS = 40
WIDEST = 300  # A topic with more repos than this is a language or a fashion, and no speciality.


def load_topics() -> Topics:
    tagged = dict(Repo.objects.showable().exclude(topics=[]).order_by("full_name").values_list("pk", "topics"))
    members = defaultdict(list)
    for pk, topics in tagged.items():
        for topic in topics:
            members[topic].append(pk)
    narrow = sorted((ids for ids in members.values() if len(ids) <= WIDEST), key=len)
    return Topics([np.array(ids) for ids in narrow[-SPECIALISTS:]], np.array(list(tagged)))
