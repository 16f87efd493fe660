from importlib import import_module
from typing import Any

from django.apps import apps
from django.core.management import BaseCommand
from django.utils.module_loading import module_has_submodule

from catalog import jobs


class Command(BaseCommand):
    help = "Prune every app's old rows."

    def handle(self, **options: Any) -> None:
        with jobs.running("tidy") as progress:
            for app in apps.get_app_configs():
                if module_has_submodule(app.module, "tidy"):
                    progress(f"Tidying {app.label}")
                    import_module(f"{app.name}.tidy").tidy()
