import pytest

from catalog.text import encoder


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    """As on a site that hasn't downloaded the text model yet."""

    def unavailable(*name, download):
        raise encoder.EncoderUnavailable

    monkeypatch.setattr(encoder, "encoder", unavailable)
