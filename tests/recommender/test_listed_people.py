import pytest

from catalog.errors import Refusal
from catalog.models import Starrer
from recommender.serving.batch import listed_people


@pytest.fixture
def listed(db, tmp_path):
    Starrer.objects.bulk_create(Starrer(source="imported", login=login) for login in ("ann", "bob", "actor"))

    def listed(text):
        (path := tmp_path / "people.csv").write_text(text, encoding="utf-8")
        return [person.login for person in listed_people(path)]

    return listed


@pytest.mark.parametrize(
    "text", ["ann\nbob", "Our team\n\nName;Login;Desk\nAnn A;@ann;1\n;;\nBob B;https://github.com/Bob;2\n"]
)
def test_a_list_may_be_a_table_with_a_title(listed, text):
    assert listed(text) == ["ann", "bob"]


def test_a_login_that_looks_like_a_header_hides_nobody_above_it(listed):
    assert listed("ann\nactor\nbob") == ["ann", "actor", "bob"]
    with pytest.raises(Refusal, match="line 2: nobody called user"):
        listed("ann\nuser\nbob")
