import resource
import stat

import pytest
from django.core.management import call_command

from recommender.serving import batch


def test_a_failed_write_leaves_the_earlier_file_and_a_good_one_keeps_its_mode_and_links(
    trained, imported, tmp_path, monkeypatch
):
    (real := tmp_path / "real.csv").write_text("earlier")
    real.chmod(0o640)
    (link := tmp_path / "picks.csv").symlink_to(real)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def write_then_fill_the_disk(shelves, file):
        batch.write_csv(shelves, file)
        if not isinstance(file.name, str):  # A scratch file, which may be on another disk.
            file.flush()
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))

    try:
        with monkeypatch.context() as patch, pytest.raises(OSError, match="too large"):
            patch.setitem(batch.FORMATS, "csv", write_then_fill_the_disk)
            call_command("recommend", user=imported[0].login, output=link)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert real.read_text() == "earlier"

    call_command("recommend", user=imported[0].login, output=link)
    assert real.read_text().startswith("user,repo,rank") and link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert set(tmp_path.iterdir()) == {link, real}
