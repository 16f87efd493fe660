pytest_plugins: list[str] = [
    "tests.fixtures.browser",
    "tests.fixtures.people",
    "tests.fixtures.github",
    "tests.fixtures.claude",
    "tests.fixtures.served",
    "tests.fixtures.trained",
]
