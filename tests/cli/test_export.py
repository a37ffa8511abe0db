"""`risklab export` and the user's own files."""

import pytest

from risklab.cli import main


def test_empty_directory_argument_is_rejected(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["export", ""])
    assert "must not be empty" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_own_index_page_is_kept(tmp_path, capsys):
    index = tmp_path / "index.html"
    index.write_text("my course")
    assert main(["export", str(tmp_path)]) == 1
    assert f"\n  {index}\n" in capsys.readouterr().err
    assert (list(tmp_path.iterdir()), index.read_text()) == ([index], "my course")
