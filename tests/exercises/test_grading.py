"""Parsing answers and student numbers, the grading rules, and the sheet route."""

import asyncio
import json
from itertools import pairwise, permutations
from urllib.parse import urlencode

import numpy as np
import pytest
from starlette.requests import Request

from risklab.exercises import QUESTIONS
from risklab.exercises.grading import make_choice_part, make_number_part, make_order_part
from risklab.exercises.numerals import parse_number
from risklab.exercises.seeds import parse_seed
from risklab.server.exercises import SheetEndpoint
from risklab.text import Text

TEXT = Text("en", "exercises")


def get_verdict(part, typed):
    return part.grade_answer(typed, TEXT).verdict


def fetch_sheet(**query):
    request = Request({"type": "http", "query_string": urlencode(query).encode()})
    response = asyncio.run(SheetEndpoint("/course/").serve_sheet(request))
    assert response.headers["cache-control"] == "no-store"
    return json.loads(response.body)


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (
            0.57,
            ["0.57", ".57", "0,57", ",57", " 0.570 ", "+0.57", "57%", "57 %", "５７％", "57/100"],
        ),
        (0.572, ["0,572", "57,2%", "５.７２e-１"]),
        (-2, ["-2", "−2", "– 2", "-2.", "4/−2"]),
        (0.001, ["1e-3", "1E−3", "1,0e-3", "1×10⁻³", "1 x 10^-3", "1*10^(-3)", "10⁻³", "10^-3"]),
        (1234, ["1234", "1 234", "1\u202f234", "1'234", "1,234.0", "1.234,0", "1234,000"]),
        (1.234, ["1.234", "1,2340"]),
        (1234567, ["1,234,567", "1.234.567", "1 234 567"]),
        (100, ["10²"]),
    ],
)
def test_spellings_of_one_number(value, spellings):
    for typed in spellings:
        assert parse_number(typed) == pytest.approx((value,)), typed


@pytest.mark.parametrize(
    "typed",
    [
        *["abc", "nan", "inf", "1e999", "1/0", "1/2/3", "0. 57", "1 2", "1,2,3", "1..2", ".", "-"],
        *["2²", "1_000", "0x10", "=1+1", "0.57 σ²", "1,23.4", "--1", "1½", "57%%", "9" * 41],
    ],
)
def test_malformed_number_is_unreadable(typed):
    assert get_verdict(make_number_part(1), typed) == "unreadable"


def test_ambiguous_comma_is_not_graded():
    assert {get_verdict(make_number_part(x), "1,234") for x in (1.234, 1234)} == {"ambiguous"}


@pytest.mark.parametrize("sign", ["", "-"])
def test_tolerance_includes_its_ends(sign):
    part = make_number_part(float(sign + "2"))
    verdicts = [get_verdict(part, sign + typed) for typed in ("1.98", "2.02", "2.021", "3")]
    assert verdicts == ["correct", "correct", "close", "wrong"]


def test_every_wrong_order_names_a_reversed_pair():
    part = make_order_part("CADB")
    for order in set(map("".join, permutations("ABCD"))) - {"CADB"}:
        early, late = next((a, b) for a, b in pairwise("CADB") if order.index(a) > order.index(b))
        verdict, feedback = part.grade_answer(order, TEXT)
        assert verdict == "wrong"
        assert f"Step {late} uses the conclusion of step {early}" in feedback
    assert get_verdict(part, "c, a → ｄ b") == "correct"
    assert {get_verdict(part, typed) for typed in ("CAD", "CADD", "CADBB", "")} == {"unreadable"}


def test_random_text_gets_a_verdict():
    rng = np.random.default_rng(0)
    parts = make_number_part(1), make_order_part("BA"), make_choice_part("12", "1", "true_step")
    alphabet = list("0019.,,' -−+eEx^()/%²⁻１٣\0\nAb<")
    for _ in range(2000):
        typed = "".join(rng.choice(alphabet, rng.integers(1, 9)))
        assert all("<" not in part.grade_answer(typed, TEXT).feedback for part in parts)


def test_student_numbers():
    typed = ["42", " 007 ", "2026-12345", "２０２６ 12345", "9" * 20, "a1234567", "S-012 x"]
    expected = ["42", "7", "202612345", "202612345", "9" * 20, "A1234567", "S012X"]
    assert list(map(parse_seed, typed)) == expected
    assert not any(map(parse_seed, ["", "-1", "1.5", "2.02E+08", "9" * 5000, "name", "bank:1"]))


def test_route_grades_each_field_and_gives_the_solution_only_after_an_attempt():
    key = QUESTIONS["dropped"].make_exercise("A7").problem.parts[1].key
    query = {"seed": "a-7", "view": "dropped", "answer.dropped": "<b>", "answer.other": "1"}
    sheet = fetch_sheet(**query, **{"answer.bic": "1", "answer.dropped.null": " "})
    assert (sheet["seed"], sheet["solution_html"]) == ("A7", "")
    assert list(sheet["grades"]) == ["dropped", "bic"]
    assert 'href="/course/coordinate-risk?' in sheet["question_html"]
    assert key not in json.dumps(sheet) and "<b>" not in json.dumps(sheet)
    sheet = fetch_sheet(**query, **{"answer.dropped.null": key})
    assert sheet["grades"]["dropped.null"]["verdict"] == "correct"
    assert f"<strong>{key}</strong>" in sheet["solution_html"]


def test_invalid_seed_is_not_graded_against_another():
    key = QUESTIONS["bic"].make_exercise("0").problem.parts[0].key
    sheet = fetch_sheet(seed="1.5", view="bic", **{"answer.bic": key})
    assert sheet == {"seed": None, "question_html": "", "solution_html": "", "grades": {}}
