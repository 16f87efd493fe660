from catalog.models.blocks import BlockedOwner
from catalog.models.github import CrawlTask, Quota, Removal, StarList
from catalog.models.jobs import Job, JobRequest
from catalog.models.people import Star, Starrer
from catalog.models.public import GraphNode, PublicSource, TrendingEntry
from catalog.models.repos import Fingerprint, FormerName, Readme, Repo, RepoCount, TextVector

__all__ = [
    "BlockedOwner",
    "CrawlTask",
    "Fingerprint",
    "FormerName",
    "GraphNode",
    "Job",
    "JobRequest",
    "PublicSource",
    "Quota",
    "Readme",
    "Removal",
    "Repo",
    "RepoCount",
    "Star",
    "StarList",
    "Starrer",
    "TextVector",
    "TrendingEntry",
]
