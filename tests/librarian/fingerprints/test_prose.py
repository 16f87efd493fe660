import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.fingerprints.prose import MAX_PROSE, prose

MARKDOWN = """<p align="center"><img src="logo.png" alt="logo"></p><script>alert(1)</script>
<!-- generated -->

# Tool [![build][badge]](https://ci.test)

A **fast** [finder](https://tool.test) &amp; `viewer`. https://tool.test/docs

```sh
make install
```

[badge]: https://ci.test/badge.svg
"""
RST = "Tool\n====\n\n.. image:: https://ci.test/b.svg\n   :alt: build\n\nA fast finder & viewer.\n"


@pytest.mark.parametrize("readme", [MARKDOWN, "\ufeff" + MARKDOWN.replace("\n", "\r\n"), RST])
def test_badges_markup_and_code_are_stripped(readme):
    assert prose(readme) == "Tool\nA fast finder & viewer."


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["<", "<div>", "<![", "<!", "[", "](", "`", "> ", "\n", "\0", "a ", "&#0;", "<pre>"])))
def test_any_markup_gives_storable_text_within_the_limit(pieces):
    text = prose("".join(pieces) * 20)
    assert len(text) <= MAX_PROSE
    assert "\0" not in text
