import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

# Two repos that the catalogue has, and two that only this list knows.
LIST = """repo,starred_at,description,language,archived
junegunn/fzf,2025-03-02,,,
gokcehan/lf,2023-06-01,,,
ada/kiln,2024-05-06,=Fires clay pots on a schedule,C,
ada/oldfinder,2022-01-01,Fuzzy finder,Perl,true
"""
NEWEST_FIRST = ["junegunn/fzf", "ada/kiln", "gokcehan/lf", "ada/oldfinder"]


def upload(client, content=LIST, name="stars.csv"):
    return client.post("/stars/upload", {"file": SimpleUploadedFile(name, content.encode())})


def friend(name, content=None):
    """Somebody with no GitHub login. Their `.client` is signed in."""
    user = User.objects.create_user(name)
    user.client = Client()
    user.client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    if content:
        assert upload(user.client, content).status_code == 302
    return user


@pytest.fixture
def ann(repos):
    return friend("ann", LIST)
