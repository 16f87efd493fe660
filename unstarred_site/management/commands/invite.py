from argparse import ArgumentParser
from typing import Any
from urllib.parse import urljoin

from django.core.management import BaseCommand

from accounts import invitations
from unstarred_site.services.address import site_url


class Command(BaseCommand):
    help = "Print a one-time link that gives a friend an account, or signs in the friend who has that name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="What you call them.")

    def handle(self, name: str, **options: Any) -> str:
        return urljoin(site_url(), invitations.link_for(invitations.invite(name)))
