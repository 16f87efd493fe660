from typing import Any

from django.core.management.base import BaseCommand

from catalog import jobs
from catalog.text import encoder


class Command(BaseCommand):
    help = "Download the English and the multilingual text model now. Otherwise each comes when a text first needs it."

    def handle(self, *args: Any, **options: Any) -> str:
        with jobs.running("download_text_models") as progress:
            progress("Downloading the text models")
            encoder.encoder(download=True)
            encoder.multilingual(download=True)
        return "The text models are ready."
