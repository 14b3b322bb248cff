"""What is bundled stays small enough to clone and to put on a satellite."""

import pytest

from testbed import REPOSITORY


@pytest.mark.parametrize(("folder", "most_megabytes"), [("tests/fixtures", 3), ("models/tv_sound_models", 5)])
def test_bundled_files_fit_their_budget(folder, most_megabytes):
    size = sum(path.stat().st_size for path in (REPOSITORY / folder).rglob("*") if path.is_file())
    assert 0 < size <= most_megabytes * 1e6
