from librarian.models.conversations import Conversation, Turn
from librarian.models.index import Entry, SearchVector, Word
from librarian.models.portraits import Portrait
from librarian.models.readings import Batch, Reading
from librarian.models.spend import Role, Spend

__all__ = ["Batch", "Conversation", "Entry", "Portrait", "Reading", "Role", "SearchVector", "Spend", "Turn", "Word"]
