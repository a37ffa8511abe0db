"""The wheel's contents, and the command run from them in another directory."""

import os
import re
import subprocess
import sys
import zipfile

import pytest
import requests

from tests.support.servers import ROOT, find_free_port, run_server


@pytest.mark.slow
def test_wheel_serves_the_dashboard_from_any_directory(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        top_level = {name.partition("/")[0] for name in wheel.namelist()}
        wheel.extractall(tmp_path / "site")
    assert {name for name in top_level if not name.endswith(".dist-info")} == {
        "riskcore",
        "risklab",
    }

    port = find_free_port()
    command = [sys.executable, "-m", "risklab", "--no-browser", "--port", str(port)]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    with run_server(command, f"http://127.0.0.1:{port}", cwd=tmp_path, env=environment) as server:
        assert str(tmp_path) in subprocess.check_output(
            [sys.executable, "-c", "import risklab; print(risklab.__file__)"],
            cwd=tmp_path,
            env=environment,
            text=True,
        )
        document = requests.get(f"{server.url}/worst-case", timeout=60).text
        script_path = re.search(r"/assets/\w+/risklab\.js", document)[0]
        assert requests.get(server.url + script_path, timeout=60).status_code == 200
        assert requests.get(f"{server.url}/lecture/lasso?lang=ko", timeout=60).status_code == 200
        frame = requests.get(f"{server.url}/frame/worst-case/table?lang=ko", timeout=60).json()
        assert frame["blocks"] and re.search("[가-힣]", frame["readout_html"])
