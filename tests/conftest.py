import os
import subprocess
import sys

import pytest

from tests.support.servers import serve_audited_app, wait_until


@pytest.fixture(scope="session")
def server():
    """One real server for all the tests that do not stop it."""
    with serve_audited_app("--server.corsAllowedOrigins=https://courses.example") as running:
        yield running


@pytest.fixture(scope="session")
def exported_site(tmp_path_factory):
    """The output directory of `risklab export`. One xdist worker writes it for all."""
    base = tmp_path_factory.getbasetemp()
    output_directory = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "site"
    status_path = output_directory.with_suffix(".status")
    try:
        output_directory.mkdir()
    except FileExistsError:
        wait_until(lambda: status_path.exists() and status_path.read_text(), timeout_seconds=900)
    else:
        process = subprocess.run([sys.executable, "-m", "risklab", "export", output_directory])
        status_path.write_text(str(process.returncode))
    assert status_path.read_text() == "0"
    return output_directory


@pytest.fixture(scope="session")
def small_site(tmp_path_factory):
    """An export of one lesson, which has a surface, live proofs and a simulation."""
    from risklab.export.course import export_course

    output_directory = tmp_path_factory.mktemp("small") / "my course #1"
    export_course(output_directory, pages=["coordinate_risk", "glossary"])
    return output_directory


def pytest_collection_modifyitems(items):
    """The release guard's files are never edited, and the docs' examples cannot carry a mark."""
    for item in items:
        is_release_guard = item.path.parent.name == "release"
        if is_release_guard or item.path.suffix == ".md":
            item.add_marker(pytest.mark.slow)
