from datetime import datetime

from catalog.errors import Refusal


class GitHubError(Refusal):
    pass


class NotFound(GitHubError):
    """Deleted, private, or taken down."""


class BadCredentials(GitHubError):
    pass


class Forbidden(GitHubError):
    """GitHub works, but won't answer this request."""


class Unavailable(GitHubError):
    """No reply, a server error, or a reply that makes no sense. It may work later."""


class RateLimited(GitHubError):
    def __init__(self, until: datetime) -> None:
        super().__init__(f"GitHub's quota of requests is spent until {until:%H:%M} UTC.")
        self.until = until
