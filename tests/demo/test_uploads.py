import os
import stat

import pytest

from claimgraph.demo.uploads import uploads_folder
from claimgraph.files import write_private

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def test_a_start_deletes_what_a_killed_demo_left_and_not_what_a_running_one_has(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    write_private(tmp_path / "claimgraph-demo-killed" / "essay.txt", b"Ban cars.")
    (tmp_path / "claimgraph-demo-killed.lock").touch()
    with uploads_folder() as running, uploads_folder() as new:
        assert set(filter(os.path.isdir, tmp_path.iterdir())) == {running, new}
        assert stat.S_IMODE(new.stat().st_mode) == 0o700
    assert not any(tmp_path.iterdir())
