from argparse import ArgumentParser
from typing import Any
from urllib.parse import urljoin

from django.core.management import BaseCommand

from accounts import invitations
from unstarred_site.services.address import site_url


class Command(BaseCommand):
    help = "Print a one-time link that gives a friend an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="What you call them.")
        parser.add_argument("--again", action="store_true", help="Sign in the friend who has that name already.")

    def handle(self, name: str, again: bool, **options: Any) -> str:
        return urljoin(site_url(), invitations.link_for(invitations.invite(name, again)))
