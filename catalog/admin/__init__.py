from catalog.admin import github, repos  # noqa: F401
