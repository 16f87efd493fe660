from librarian.dossier.words import grounding

__all__ = ["grounding"]
