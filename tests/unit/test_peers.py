import sys

import pytest

from tests.peers import peer


@pytest.mark.parametrize(
    ("platform", "outcome"), [("darwin", pytest.skip.Exception), ("linux", OSError)]
)
def test_a_peer_that_cannot_load_is_skipped_only_on_a_mac(tmp_path, monkeypatch, platform, outcome):
    (tmp_path / "unloadable.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(outcome, match="libomp"):
        peer("unloadable")
