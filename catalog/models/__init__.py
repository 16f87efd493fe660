from catalog.models.people import Star, Starrer
from catalog.models.repos import Fingerprint, Readme, Repo, RepoCount, TextVector

__all__ = ["Fingerprint", "Readme", "Repo", "RepoCount", "Star", "Starrer", "TextVector"]
