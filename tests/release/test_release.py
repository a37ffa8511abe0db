"""The public interface of release 51e254b. The JSON files hold that release's own output.

These tests use released names only. Do not edit them, or their data, to make a change pass.
"""

import csv
import inspect
import io
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest

import riskcore
from risklab.data import DataError, analyse, load_sample, read_table
from risklab.lessons import exhibit

DIRECTORY = Path(__file__).parent
LONGLEY = DIRECTORY.parents[1] / "risklab/data/samples/longley.csv"
FLAGS = {
    "": "--host --no-browser --port",
    "select": "--categorical --csv --decimal --delimiter --drop --encoding --header-row --json "
    "--keep --lang --missing --original-p --response --sheet --sigma --time-budget",
    "export": "--lang",
    "exercises": "--lang --no-key --seed --solutions",
}


def load_json(name):
    return json.loads((DIRECTORY / f"{name}.json").read_text("utf-8"))


def run_command(*arguments):
    command = [sys.executable, "-m", "risklab", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def read_csv_numbers(scene):
    rows = (row for block in scene.blocks for row in csv.reader(io.StringIO(block.csv())))
    return np.array(
        [float(cell) for row in rows for cell in row if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", cell)]
    )


def assert_contains(actual, expected, path=""):
    """Compare JSON values. `actual` may have more fields, and its notes may be reworded."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            if key == "notes":
                assert all(isinstance(note, str) for note in actual[key])
            else:
                assert_contains(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        for item, value in zip(actual, expected, strict=True):
            assert_contains(item, value, path)
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-6), path
    else:
        assert actual == expected, path


def test_riskcore_keeps_its_names_and_parameters():
    released = load_json("names")
    del released["exported_files"]
    for name, parameters in released.items():
        assert name in riskcore.__all__
        if parameters:
            current = list(inspect.signature(getattr(riskcore, name)).parameters)
            assert current[: len(parameters)] == parameters, name


@pytest.mark.parametrize("link", load_json("snippets"))
def test_released_snippet_runs(link):
    variables = {}
    exec(load_json("snippets")[link], variables)
    assert len(variables) > 1


@pytest.mark.parametrize(("link", "expected"), load_json("views").items(), ids=load_json("views"))
def test_link_shows_released_numbers(link, expected):
    page, _, query = link.partition("?")
    scene = exhibit(page, **dict(parse_qsl(query)))
    quoted = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", scene.readout))
    for value in expected["readout"]:
        assert float(value.replace(",", "")) in map(float, quoted), scene.readout
    numbers = read_csv_numbers(scene)
    for value in expected["csv"]:
        assert np.isclose(numbers, value, rtol=1e-5, atol=0).any(), value


@pytest.mark.parametrize(("seed", "expected"), load_json("exercises").items())
def test_seed_gives_released_answers(seed, expected):
    key = run_command("exercises", "--seed", seed).partition(f"Key, seed {seed}")[2]
    answers = dict(re.findall(r"^ ?(\d+)\. +([\d.]+) ", key, re.MULTILINE))
    assert [float(answers[str(number)]) for number in range(1, 22)] == expected


@pytest.mark.parametrize(("command", "flags"), FLAGS.items())
def test_command_keeps_its_flags(command, flags):
    usage = run_command(*command.split(), "--help")
    assert set(flags.split()) <= set(re.findall(r"--[a-z-]+", usage))


def test_select_keeps_its_json_fields():
    output = run_command("select", LONGLEY, "--response", "TOTEMP", "--json")
    assert_contains(json.loads(output), load_json("select_longley"))


def test_export_keeps_its_file_names(exported_site):
    assert set(load_json("names")["exported_files"]) <= {p.name for p in exported_site.iterdir()}


def test_data_functions_keep_their_results():
    expected = load_json("select_longley")["criteria"]["ric"]["selected"]
    for table in (load_sample("longley"), read_table(LONGLEY.read_bytes(), "longley.csv")):
        assert analyse(table, "TOTEMP").criteria["ric"].selected == expected
    with pytest.raises(DataError):
        analyse(load_sample("longley"), "no such column")
