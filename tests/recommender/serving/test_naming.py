from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.models import Repo
from recommender.serving.naming import name_groups


def group(*descriptions, topics=()):
    return [Repo(full_name=f"a/{each}", description=each, topics=list(topics)) for each in descriptions]


def test_a_name_says_what_sets_a_group_apart_and_never_says_it_twice():
    editors = group("A fast Neovim plugin", "Fast plugin for Neovim", "Neovim plugins", topics=["neovim"])
    learning = group("Fast machine learning", "A machine learning tool", "fast", topics=["machine-learning"])

    assert name_groups([editors, learning]) == ["neovim", "machine-learning"]


def test_a_group_without_usable_words_is_named_after_its_most_typical_repo():
    assert name_groups([group("终端", "编辑器"), group("one", "two")]) == ["like a/终端", "like a/one"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.lists(st.lists(st.sampled_from(["c", "c++", "c#", "vim", "go"])), min_size=1), min_size=1, max_size=4)
)
def test_names_are_distinct(topics):
    groups = [[Repo(full_name=f"a{i}/b", topics=each) for each in repos] for i, repos in enumerate(topics)]

    assert len(set(name_groups(groups))) == len(groups)
