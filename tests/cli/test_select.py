"""`risklab select`: its JSON, its exits, and users' text in what it writes."""

import argparse
import csv
import io
import json
import random

import pytest

from risklab.cli import select
from risklab.data import DataError, analyse, read_table, to_csv, to_json, to_text
from risklab.data.samples import read_sample_bytes
from tests.support.tables import list_rows, make_field_trial, write_csv


@pytest.fixture
def run_select(tmp_path, capsys):
    def run(content, *flags, lang="en"):
        path = tmp_path / "data.csv"
        if content is not None:
            path.write_bytes(content)
        parser = argparse.ArgumentParser()
        select.add_arguments(parser)
        status = select.run(parser.parse_args([str(path), *flags], argparse.Namespace(lang=lang)))
        return status, *capsys.readouterr()

    return run


def test_json(run_select):
    flags = ["--response", "balance", "--drop", "Age", "--drop", "Gender", "--sigma", "99"]
    status, output, _ = run_select(read_sample_bytes("credit"), *flags, "--json")
    result = json.loads(output)
    assert (status, result["rows_used"], result["rows_dropped"]) == (0, 400, 0)
    assert list(result["criteria"]) == ["ric", "cp", "bic_plugin", "aic", "bic", "adjusted_r2"]
    assert len(result["sse_by_size"]) == result["p"] == 10
    bic = result["criteria"]["bic"]
    assert (
        bic["selected"] == list(bic["coefficients"]) == ["Income", "Limit", "Cards", "Student=Yes"]
    )
    assert any("ID" in sentence for sentence in result["notes"])


@pytest.mark.parametrize(("lang", "word"), [("en", "σ estimated"), ("ko", "σ 추정")])
def test_text(run_select, lang, word):
    status, output, _ = run_select(
        read_sample_bytes("diabetes"), "--response", "progression", lang=lang
    )
    assert status == 0
    plug_in_name = {"en": "BIC (plug-in)", "ko": "BIC (대입)"}[lang]
    assert all(part in output for part in (word, plug_in_name, "BIC (log SSE)", "bmi"))


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (None, [], "Cannot read"),
        (bytes(range(256)) * 4, [], "not a text file"),
        (b"x,y\n1,2\n3,5\n", [], "[--sigma]"),
        (b"x,y\n1,2\n3,5\n", ["--sigma", "nan"], "positive"),
        (b"x,y\n1,2\n3,5\n", ["--drop", "z"], "no column “z”"),
    ],
    ids=range(5),
)
def test_a_failure_is_one_line_and_a_nonzero_exit(run_select, content, flags, cause):
    status, output, error = run_select(content, "--response", "y", *flags)
    assert (status, output, error.count("\n")) == (1, "", 1)
    assert cause in error


def test_names_stay_text(run_select):
    names = ["=1+1", "@SUM(A1)", "-2", "+3", "a\x1b[31m{b}"]
    rng = random.Random(0)
    rows = [[rng.random() for _ in names] for _ in range(30)]
    lines = [",".join([*names, "y"])] + [",".join(map(str, [*row, sum(row)])) for row in rows]
    content = "\n".join(lines).encode()
    _, output, _ = run_select(content, "--response", "y", "--csv")
    terms = {row["term"] for row in csv.DictReader(io.StringIO(output))}
    assert terms == {"(intercept)", "a [31m{b}", *("'" + name for name in names[:-1])}
    assert "\x1b" not in run_select(content, "--response", "y")[1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_damaged_files_give_a_result_or_a_message(seed):
    rng = random.Random(seed)
    clean = b"\n".join(read_sample_bytes("credit").splitlines()[:25])
    pieces = [
        b"",
        b",",
        b";",
        b"\t",
        b" ",
        b'"',
        b"\n",
        b"\r",
        b".",
        b"e99",
        b"NA",
        b"\0",
        b"\xb0",
        b"%",
    ]
    outcomes = set()
    for _ in range(40):
        content = bytearray(clean[: rng.choice([100, 250, len(clean), len(clean)])])
        for _ in range(rng.choice([1, 2, 30])):
            start = rng.randrange(len(content) + 1)
            content[start : start + rng.choice([0, 1, 8])] = rng.choice(pieces)
        try:
            analysis = analyse(
                read_table(bytes(content), "a.csv"), "Limit", sigma=rng.choice([None, 9])
            )
        except DataError as error:
            outcomes.add(error.message.render("ko") and "message")
        else:
            json.dumps(to_json(analysis, "ko"), allow_nan=False)
            outcomes.add(to_csv(analysis) and to_text(analysis) and "result")
    assert outcomes == {"message", "result"}


@pytest.mark.parametrize("flags", [["--json", "--csv"], ["--keep-rows", "5-2"], ["--skip-rows=x"]])
def test_invalid_flags_are_usage_errors(run_select, flags):
    with pytest.raises(SystemExit, match="2"):
        run_select(b"", "--response", "y", *flags)


def test_rows_can_be_restored_and_skipped(run_select):
    trial = make_field_trial()
    content = write_csv([*list_rows(trial), trial.sum().round(1)])
    for flags, row_count in (([], 30), (["--keep-rows=32"], 31), (["--skip-rows=2,30-32"], 27)):
        output = run_select(content, "--response=yield", "--json", *flags)[1]
        assert json.loads(output)["rows_used"] == row_count


@pytest.mark.parametrize("flags", [[], ["--csv"], ["--json"], ["--drop=\x1b[2J"], ["--sigma=1"]])
def test_terminal_escapes_never_reach_the_output(run_select, flags):
    frame = make_field_trial().rename(columns={"rain": "a\x1b]0;b\x07\x9b\u202e"})
    frame["group"] = ["u\x1b[31m", "v\x1b[0m"] * 15
    frame["yield"] += [0, 50] * 15
    content = write_csv([["title\x1b[2J"], *list_rows(frame)])
    _, *streams = run_select(content, "--response=yield", *flags)
    assert any(streams)
    assert not set("".join(streams)) & set("\x1b\x07\x9b\u202e")
