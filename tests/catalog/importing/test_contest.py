import pytest
from django.core.management import call_command

from catalog.errors import Refusal
from catalog.models import Repo, Starrer

FILES = {
    "data.txt": "1:10\r\n1:11\r\n2:12\r\n\r\n",
    "repos.txt": "10:a/b,2009-02-26\n11:c/b,2009-03-01,10\n12:A/B,\n13:d/e,2008-01-01,99\n",
    "lang.txt": "10:C;900,Emacs Lisp;1000\n77:Ruby;1\n",
    "test.txt": "1\n3\n",
}


@pytest.fixture
def contest(db, write, tmp_path):
    def contest(**changed):
        for name, content in FILES.items():
            write(changed.get(name.removesuffix(".txt"), content), name)
        call_command("import_contest", str(tmp_path))

    return contest


def test_every_id_is_a_repo_of_its_own_however_often_it_is_imported(contest, stored):
    contest()
    contest()
    fields = ["contest_id", "full_name", "language", "fork", "parent__contest_id", "created_at__year"]
    assert list(Repo.objects.showable().order_by("contest_id").values_list(*fields)) == [
        (10, "a/b", "Emacs Lisp", False, None, 2009),
        (11, "c/b", "", True, 10, 2009),
        (12, "A/B~12", "", False, None, None),
        (13, "d/e", "", True, None, 2008),
    ]
    assert stored() == [("1", "a/b", None, False), ("1", "c/b", None, False), ("2", "A/B~12", None, False)]


def test_a_test_user_with_no_watches_exists(contest):
    contest()
    assert Starrer.objects.get(login="3").source == Starrer.Source.IMPORTED


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"data": "1:10\n1;11"}, r"data\.txt, line 2: '1;11' is not user:repo"),
        ({"data": "1:10\n1:500"}, r"data\.txt, line 2: repo 500 is not in repos\.txt"),
        ({"repos": FILES["repos.txt"] + "10:x/y,"}, r"repos\.txt, line 5: the id 10 is used twice"),
        ({"repos": FILES["repos.txt"] + "14:x/y,2009-13-01"}, r"line 5: '2009-13-01' is not a past date"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_stored(contest, changed, message):
    with pytest.raises(Refusal, match=message):
        contest(**changed)
    assert not Repo.objects.exists()
