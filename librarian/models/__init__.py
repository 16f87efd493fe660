from librarian.models.conversations import Conversation, Turn
from librarian.models.index import Entry, Meaning, Word
from librarian.models.portraits import Portrait
from librarian.models.readings import Batch, Reading
from librarian.models.spend import Role, Spend

__all__ = ["Batch", "Conversation", "Entry", "Meaning", "Portrait", "Reading", "Role", "Spend", "Turn", "Word"]
