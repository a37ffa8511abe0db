import os
import shutil

import pytest
from starlette.requests import Request

from risklab.cli import main, serve
from risklab.lectures import PRESENTED_PATH_VARIABLE
from risklab.server.lectures import LectureEndpoint
from tests.lectures.test_parser import RELEASED_LECTURE


@pytest.fixture
def opened_paths(monkeypatch):
    """The paths that `present` would open, with the server replaced."""
    paths = []
    monkeypatch.setenv(PRESENTED_PATH_VARIABLE, "")
    monkeypatch.setattr(serve, "serve_dashboard", lambda *_, path, **__: paths.append(path) or 0)
    return paths


def request_lecture(endpoint, name):
    scope = {"type": "http", "path_params": {"name": name}, "query_string": b""}
    response = endpoint.serve_lecture(Request(scope))
    return response.status_code, response.body.decode()


def test_faults_stop_both_commands_before_they_start(tmp_path, capsys, opened_paths):
    path, output_directory = tmp_path / "talk.md", tmp_path / "site"
    path.write_text("## A\n\n[a](/worst-case?p=x)\n")
    assert main(["present", str(path)]) == 1
    assert main(["export", str(output_directory), "--lecture", str(path)]) == 1
    assert capsys.readouterr().err.count(f"{path}:3: p=x is invalid") == 2
    assert main(["present", str(tmp_path / "absent.md")]) == 1
    assert "absent.md" in capsys.readouterr().err
    assert not opened_paths
    assert not output_directory.exists()


def test_language_is_the_option_or_else_that_of_the_links(tmp_path, opened_paths):
    (path := tmp_path / "talk.md").write_text("## A\n\n[a](/worst-case?lang=ko)\n")
    for arguments in ([str(path)], [str(path), "--lang", "en"], ["lasso", "--lang", "ko"]):
        assert main(["present", *arguments]) == 0
    assert opened_paths == [f"lecture/presented?lang={lang}" for lang in ("ko", "en", "ko")]
    assert os.environ[PRESENTED_PATH_VARIABLE].endswith("lasso.ko.md")


def test_server_rereads_the_presented_file(tmp_path, opened_paths):
    assert request_lecture(LectureEndpoint("/", "assets"), "presented")[0] == 404
    path = shutil.copyfile(RELEASED_LECTURE, tmp_path / "talk.md")
    assert main(["present", str(path)]) == 0
    endpoint = LectureEndpoint("/prefix/", "assets")
    status, document = request_lecture(endpoint, "presented")
    assert status == 200
    assert 'src="/prefix/assets/risklab.js"' in document
    assert 'href="/prefix/exercises?lang=en"' in document
    path.write_text("## A\n[a](/nowhere)")
    assert request_lecture(endpoint, "presented") == (
        422,
        f"{path}:2: The course has no page “nowhere”.",
    )
