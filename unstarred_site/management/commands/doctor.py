from typing import Any

from django.core.management import BaseCommand

from catalog.errors import Refusal
from unstarred_site.doctor.examination import examine
from unstarred_site.doctor.findings import State


class Command(BaseCommand):
    help = "Make one cheap real call to each service that the site relies on, and say what failed and what to do."

    def handle(self, **options: Any) -> None:
        failed = []
        for finding in examine():
            self.stdout.write(f"{finding.state:7} {finding.name}: {finding.words}")
            if finding.advice:
                self.stdout.write(f"{'':7} {finding.advice}")
            self.stdout.flush()
            if finding.state == State.FAILED:
                failed.append(finding.name)
        if failed:
            raise Refusal(f"These checks failed: {', '.join(failed)}.")
