"""Behaviour that every command shares: interrupts, full disks and the working directory."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

RISKLAB = [sys.executable, "-m", "risklab"]
LONGLEY = Path(__file__).parents[2] / "risklab/data/samples/longley.csv"
SELECT = ["select", str(LONGLEY), "--response=TOTEMP"]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["--help"], ["exercises"], SELECT, [*SELECT, "--json"]])
def test_full_disk_is_reported_in_one_line(arguments, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full_device:
        result = subprocess.run(
            [*RISKLAB, *arguments], stdout=full_device, stderr=subprocess.PIPE, text=True
        )
    assert (result.returncode, result.stderr) == (1, "risklab: No space left on device\n")


@pytest.mark.parametrize(
    ("arguments", "module"),
    [([], "risklab.text"), (["exercises"], "numpy"), (["export", "x"], "numpy"), (SELECT, "numpy")],
)
def test_interrupt_prints_nothing(tmp_path, arguments, module):
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)

def interrupt(event, args):
    if event == "import" and args[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(interrupt)
from risklab.cli import main
main()
"""
    command = [sys.executable, "-c", program, *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (-signal.SIGINT, b"")
    assert not list(tmp_path.iterdir())


def test_modules_in_the_working_directory_are_not_imported(tmp_path):
    for module in ("argparse", "random", "signal"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('shadowed')")
    assert b"usage: risklab" in subprocess.check_output([*RISKLAB, "--help"], cwd=tmp_path)
