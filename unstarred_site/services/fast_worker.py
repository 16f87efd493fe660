"""Where a fast worker begins, in a new interpreter. django-q can be imported only once Django is set up."""

from typing import Any

import django


def work(*args: Any) -> None:
    django.setup()
    from django_q.worker import worker

    worker(*args)
