from pathlib import Path

import pytest

pytest_plugins: list[str] = [
    "tests.fixtures.browser",
    "tests.fixtures.people",
    "tests.fixtures.github",
    "tests.fixtures.claude",
    "tests.fixtures.served",
    "tests.fixtures.templates",
    "tests.fixtures.trained",
]

# The tests in each of these folders share models that are slow to make, so one process runs them all. Groups go
# first, which is safe only for tests that commit nothing to the tests' database.
GROUPS = ["recommender/engine", "upgrades"]


def pytest_addoption(parser):
    parser.addoption("--live", action="store_true", help="Run only tests/contracts, against the real services.")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("live") and collection_path.is_file() and collection_path.parent.name != "contracts":
        return True
    return None


def pytest_xdist_auto_num_workers(config):
    """Files that are named run in this process, since each worker would start a database and train for itself."""
    named = all(Path(arg.partition("::")[0]).is_file() for arg in config.args)
    return 0 if named or config.getoption("live") else None


@pytest.hookimpl(tryfirst=True)  # Before xdist reads the marks.
def pytest_collection_modifyitems(items):
    for item in items:
        for group in GROUPS:
            if item.path.is_relative_to(Path(__file__).parent / group):
                item.add_marker(pytest.mark.xdist_group(group))
