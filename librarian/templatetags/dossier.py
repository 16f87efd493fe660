from django import template

from catalog.models import Repo

register = template.Library()


@register.filter
def as_repo(full_name: str) -> Repo:
    """Facts hold only names, which is all that a link needs."""
    return Repo(full_name=full_name)
