import pytest

from catalog.models import Repo
from catalog.successors import candidates, is_retired, successor_name


@pytest.mark.parametrize(
    ("description", "retired", "successor"),
    [
        ("The repo for Thing 2. For Thing 3, go to https://github.com/things/core", True, "things/core"),
        ("[DEPRECATED] Use new-org/new.js.", True, "new-org/new.js"),
        ("A parser. No longer maintained.", True, None),
        ("Moved to https://example.org/somewhere", True, None),
        ("Finds deprecated APIs in your manifests", False, None),
        ("Tells you when files are moved to the bin", False, None),
    ],
)
def test_a_description_says_whether_a_repo_is_retired_and_for_what(db, description, retired, successor):
    assert (is_retired(description), successor_name(description)) == (retired, successor)
    Repo.objects.create(full_name="a/b", description=description)
    assert Repo.objects.filter(candidates()).exists() or not retired
