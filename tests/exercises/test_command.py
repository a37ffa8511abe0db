"""`risklab exercises`: sheets, class lists and question banks."""

import io
import re
import zipfile
from base64 import b64decode
from xml.etree.ElementTree import fromstring

import openpyxl
import pytest

from risklab.cli import main
from risklab.exercises import QUESTIONS, documents, make_sheet
from risklab.exercises.printing import format_plain_text
from risklab.text import LANGUAGES, Text

TEXT = Text("en", "exercises")
STUDENTS = ["20261234", "A1234567", "20261299"]
ROSTER = "이름,학번,학년\n가,2026-1234,1\n나,a1234567,2\n다,20261299,3\n"


@pytest.fixture
def run_command(capsys):
    def run(*arguments, status=0):
        assert main(["exercises", *map(str, arguments)]) == status
        output = capsys.readouterr()
        assert not (status and output.out)
        return output.err if status else output.out

    return run


@pytest.fixture(scope="module")
def bank():
    return {q: [q.make_exercise(seed) for seed in "01"] for q in QUESTIONS.values()}


def list_probes(part):
    """Return a value inside each rule's interval, and just inside and outside the correct one."""
    low, high = part.rules[0].interval
    margin = max((high - low) / 100, 1e-6)
    centres = [sum(rule.interval) / 2 for rule in part.rules if rule.interval]
    return [*centres, low - margin, low + margin, high - margin, high + margin, -123.0]


def assert_same_grade(part, value, is_correct, feedback_html, text):
    verdict, feedback = part.grade_answer(f"{value:.15e}", text)
    assert is_correct == (verdict == "correct")
    actual = "".join(fromstring(f"<p>{feedback_html}</p>").itertext()).replace("\xa0", " ")
    expected = feedback.replace("**", "").replace("\\*", "*")
    assert expected.startswith(re.sub(r"^\(\w\)", "", actual).strip())


@pytest.mark.parametrize("lang", LANGUAGES)
def test_sheet_and_key(lang, run_command):
    handout, both, worked = (
        run_command("--seed", "a42", "--lang", lang, *flags)
        for flags in (["--no-key"], [], ["--solutions"])
    )
    assert both.startswith(handout) and worked.startswith(handout)
    keys = re.findall(r"^ ?\d+\. (\S+)", both.removeprefix(handout), re.MULTILINE)
    assert len(keys) == len(QUESTIONS) >= 41
    assert keys[:31] == [exercise.problem.parts[0].key for exercise in make_sheet("A42")[:31]]
    assert "/worst-case?view=curves&penalty=" in worked
    assert not re.search(r"\\|\*\*|\$", worked)


def test_plain_text_keeps_the_grouping_of_a_formula():
    plain = format_plain_text(r"$\frac{1 + a}{b} \le e^{-u^2/2}\sqrt{2s}\,\hat\theta_k$", TEXT)
    assert plain.replace(" ", "") == "[1+a]/[b]≤e^(−u²/2)√(2s)θ̂ₖ"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--seed", "1.5"], "cannot be read"),
        (["--questions", "3-99"], "'3-99'"),
        (["--variants", "3"], "needs --format"),
        (["--format", "moodle", "--variants", "0"], "from 1 to 200"),
        (["--format", "moodle", "--seed", "0"], "--seed applies only to sheets"),
        (["--output", __file__], "already exists"),
    ],
)
def test_invalid_arguments_are_explained(arguments, expected, run_command):
    assert expected in run_command(*arguments, status=2)


def make_workbook():
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for row in (
        ["Roll"],
        [],
        ["Student ID", "Year"],
        [20261234, 1],
        ["A1234567", 1],
        [20261299, 2],
    ):
        workbook.active.append(row)
    workbook.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("suffix", "content", "flags"),
    [
        ("txt", b"2026 1234\r\n\r\nA1234567\r\n20261299", []),
        ("txt", "Statistics 301\nNumber\n20261234\nA1234567\n20261299\n".encode("utf-16"), []),
        ("csv", ROSTER.encode("cp949"), []),
        ("csv", ROSTER.replace(",", ";").replace("학번", "SID").encode(), ["--column", "sid"]),
        ("csv", ROSTER.partition("\n")[2].encode("utf-8-sig"), ["--column", "2"]),
        ("xlsx", None, []),
    ],
)
def test_class_gets_a_page_each_and_one_key(suffix, content, flags, tmp_path, run_command):
    (path := tmp_path / f"class.{suffix}").write_bytes(content or make_workbook())
    *sheets, key = run_command("--students", path, "--questions", "1-2,32", *flags).split("\f\n")
    for seed, sheet in zip(STUDENTS, sheets, strict=True):
        assert sheet == run_command("--seed", seed, "--questions", "1-2,32", "--no-key")
        assert run_command("--seed", seed, "--questions", "1-2,32", "--key-only") in key


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "no student number"),
        ("2.02612E+07\n20261299\n", "row 1 has '2.02612E+07'"),
        ("20261234 Kim\n20261299 Lee\n", "row 1 has '20261234 Kim'"),
        ("2026-1234\n7\n20261234\n", "rows 1, 3"),
        (ROSTER.replace("a1234567", ""), "row 3 has ''"),
        ("1,20261234\n2,20261299\n", "--column"),
    ],
)
def test_invalid_class_list_is_explained(content, expected, tmp_path, run_command):
    (path := tmp_path / "class.csv").write_text(content, "utf-8")
    assert expected in run_command("--students", path, status=2)


def test_html_handout_has_figures_and_no_key(run_command):
    handout = run_command("--format", "html", "--questions", "24,37", "--no-key")
    key = QUESTIONS["read_risk"].make_exercise("0").problem.parts[0].key
    assert "<svg" in handout and "<math" in handout and key not in handout
    assert key in run_command("--format", "html", "--questions", "37", "--key-only")


def test_variants_are_distinct_and_differ_between_runs(run_command):
    first, second = (
        [
            element.text
            for element in fromstring(
                run_command("--format", "moodle", "--variants", 20, "--questions", 1)
            ).iterfind("question/questiontext/text")
        ]
        for _ in range(2)
    )
    assert len(set(first)) == len(set(second)) == 20 and first != second
    variants = documents.draw_variants(QUESTIONS["false_net"], 6)
    assert sorted(exercise.given["false_step"] for exercise in variants) == list("223344")


def list_moodle_alternatives(element):
    """Return each field's alternatives, as (is_correct, answer, tolerance, feedback)."""
    if element.get("type") == "numerical":
        paths = "text", "tolerance", "feedback/text"
        answers = element.findall("answer")
        return [[(a.get("fraction") == "100", *map(a.findtext, paths)) for a in answers]]
    fields = re.findall(r"\{1:[A-Z_]+:(.*?)\}", element.findtext("questiontext/text"))
    pattern = re.compile(r"(=?)([^:#]+):?([^#]*)#?([^#]*)")
    matches = [[pattern.fullmatch(item).groups() for item in field.split("~")] for field in fields]
    return [[(bool(mark), *rest) for mark, *rest in field] for field in matches]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_moodle_grades_as_the_page_does(lang, bank):
    text = Text(lang, "exercises")
    quiz, categories = fromstring(documents.render_moodle(bank, text)), set()
    elements = iter(quiz)
    for variants in bank.values():
        categories.add(next(elements).findtext("category/text"))
        for exercise, element in zip(variants, elements, strict=False):
            parts, fields = exercise.problem.parts, list_moodle_alternatives(element)
            solution = element.findtext("generalfeedback/text")
            assert all(f"<strong>{part.key}</strong>" in solution for part in parts)
            assert not re.search(r"\$|\*\*|\[]", solution + element.findtext("questiontext/text"))
            if exercise.problem.diagram:
                assert fromstring(b64decode(element.findtext("questiontext/file"))).tag.endswith(
                    "svg"
                )
            keys = ["".join(answer for is_key, answer, *_ in field if is_key) for field in fields]
            if parts[0].kind == "order":
                assert "".join(keys) == parts[0].key
                continue
            for part, field, key in zip(parts, fields, keys, strict=True):
                assert part.grade_answer(key, text).verdict == "correct"
                for value in list_probes(part) if part.is_numeric else ():
                    is_correct, *_, feedback = next(
                        a for a in field if a[1] == "*" or abs(value - float(a[1])) <= float(a[2])
                    )
                    assert_same_grade(part, value, is_correct, feedback, text)
    assert len(categories) == len(QUESTIONS)
    assert {category.count("/") for category in categories} == {3}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_qti_package_is_complete_and_grades_as_the_page_does(lang, bank):
    text = Text(lang, "exercises")
    package = zipfile.ZipFile(io.BytesIO(documents.render_qti(bank, text)))
    files = {name: fromstring(package.read(name)) for name in package.namelist()}
    listed = {file.get("href") for file in files["imsmanifest.xml"].iterfind(".//{*}file")}
    assert listed == files.keys() - {"imsmanifest.xml"}
    sections = files["test.xml"].findall(".//{*}assessmentSection")
    for section, variants in zip(sections, bank.values(), strict=True):
        assert section.find("{*}selection").get("select") == "1"
        for link, exercise in zip(section.findall("{*}assessmentItemRef"), variants, strict=True):
            item, parts = files[link.get("href")], exercise.problem.parts
            assert all(image.get("src") in files for image in item.iterfind(".//{*}img"))
            messages = {
                (m.get("outcomeIdentifier"), m.get("identifier")): "".join(m.itertext())
                for m in item.iterfind("{*}modalFeedback")
            }
            keys, conditions = (
                item.findall(f".//{{*}}{tag}") for tag in ("correctResponse", "responseCondition")
            )
            for part, key, condition in zip(parts, keys, conditions, strict=True):
                typed = "".join(value.text.removeprefix("choice_") for value in key)
                assert part.grade_answer(typed, text).verdict == "correct"
                for value in list_probes(part) if part.is_numeric else ():
                    branch = next(
                        b
                        for b in condition
                        if float(b.findtext(".//{*}gte/{*}baseValue", "-inf"))
                        <= value
                        <= float(b.findtext(".//{*}lte/{*}baseValue", "inf"))
                    )
                    *score, feedback = branch.findall("{*}setOutcomeValue")
                    message = messages[feedback.get("identifier"), feedback[0].text]
                    assert_same_grade(part, value, bool(score), message.replace("<", "&lt;"), text)
