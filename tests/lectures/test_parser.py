import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from risklab.lectures.document import render_lecture
from risklab.lectures.parser import MAX_FILE_BYTES, LectureError, read_lecture
from risklab.lessons import format_address, load_lessons
from risklab.model.link import parse_link
from risklab.rendering.context import PageContext, format_server_href
from risklab.text import load_entries

# The format is stored data. Never edit this file, or what the first test expects of it.
RELEASED_LECTURE = Path(__file__).with_name("released_lecture.md")


@pytest.fixture
def read_source(tmp_path):
    def write_and_read(source, encoding="utf-8"):
        (tmp_path / "talk.md").write_bytes(source.encode(encoding))
        return read_lecture(tmp_path / "talk.md")

    return write_and_read


def render_html(lecture):
    return render_lecture(lecture, PageContext("home", "en"))


def join_content(tokens):
    return "".join(token.content for token in tokens)


def test_released_lecture_keeps_its_meaning():
    lecture = read_lecture(RELEASED_LECTURE)
    first, question, _, homework = lecture.steps
    assert (lecture.title, lecture.lang) == ("Penalties & risk", "en")
    assert [(step.figure.page, step.figure.query) for step in lecture.steps[:3]] == [
        ("best_penalty", {"view": "crossing", "p": "137", "penalty": "ric"}),
        ("coordinate_risk", {"view": "slices", "penalty": "4", "guess": "true"}),
        ("worst_case", {"view": "upper_bound", "step": "2"}),
    ]
    assert homework.figure is None
    assert join_content(first.notes) == "Welcome the class.Drag the penalty slowly."
    assert join_content(question.body) == "Sketch the curve."
    assert join_content(question.answer) == "It has a peak."
    html = render_html(lecture)
    assert "A ticket costs $5, or $10 at the café. The penalty is <" in html
    assert re.search(r'href="/worst-case\?lang=en#worst-risk-upper"[^>]*>Theorem\s\d', html)


def test_byte_order_mark_line_endings_and_no_break_spaces_change_nothing(read_source):
    source = RELEASED_LECTURE.read_text("utf-8")
    saved = read_source(source.replace("\n", "\r\n").replace("# ", "#\u00a0"), "utf-8-sig")
    assert render_html(saved) == render_html(read_source(source))


@pytest.mark.parametrize(
    ("link", "page", "view"),
    [
        ("[a](/worst-case?p=137)", "worst_case", "curves"),
        ("[a](worst-case?view=table&p=137)", "worst_case", "table"),
        ("[a](localhost:8501/worst-case/?p=137&projector=true)", "worst_case", "curves"),
        ("<https://example.edu/a/b/worst-case?p=137>", "worst_case", "curves"),
        ("See https://example.edu/a/worst-case.html?view=table&p=137.", "worst_case", "table"),
        ("[a](file:///C:/My%20site/worst-case.table.html?p=137)", "worst_case", "table"),
        ("[a][b]\n\n[b]: http://[::1]:8501/criteria?p=137", "criteria", "table"),
        ("[a](/?p=137)", "home", "price"),
        ("[a](https://example.edu/?p=137)", "home", "price"),
        ("[a](home.html?p=137)", "home", "price"),
        ("[a](https://example.edu/course/?p=137&lang=en)", "home", "price"),
        ("[a](https://example.edu/course?view=price&p=137)", "home", "price"),
    ],
)
def test_link_opens_its_view_from_any_host(read_source, link, page, view):
    figure = read_source(f"## A\n{link}").steps[0].figure
    assert (figure.page, figure.query) == (page, {"view": view, "p": "137"})


@pytest.mark.parametrize(
    "href",
    [
        "https://example.org/",
        "https://example.org/?q=lasso",
        "https://example.org/wiki/Lasso",
        "https://example.org/papers/lasso.pdf",
        "mailto:lasso",
        "notes.pdf",
    ],
)
def test_other_link_stays_a_link(read_source, href):
    lecture = read_source(f"## A\n[a]({href})")
    assert lecture.steps[0].figure is None
    assert f'<a href="{href}">a</a>' in render_html(lecture)


def test_shared_link_of_every_view_is_a_step(read_source):
    expected, source = [], ""
    for lesson in load_lessons():
        for view in lesson.views:
            query = parse_link(lesson, {"view": view.name}).format_query(with_defaults=True)
            href = format_server_href(lesson.name, query | {"lang": "ko"}, "https://a.example/x/")
            source += f"## {format_address(lesson.name)}\n\n[a]({href})\n\n"
            expected.append((lesson.name, view.name))
    lecture = read_source(source)
    assert [(step.figure.page, step.figure.query["view"]) for step in lecture.steps] == expected
    assert lecture.lang == "ko"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[a](/worst-cse)", "Did you mean “worst-case”"),
        ("[a](https://example.edu/worst-cse?view=curves)", "no page “worst-cse”"),
        ("[a](/worst-case?view=curve&w=1)", "view=curve is invalid: it must be one of curves"),
        ("[a](/worst-case?p=-3)", "p=-3 is invalid"),
        ("[a](/worst-case?p=)", "p= is invalid"),
        ("[a](/worst-case?pin.penalty=x)", "penalty=x is invalid"),
        ("[a](/worst-case?pp=3)", "no setting “pp”"),
        ("[a](/worst-case?p=3&p=4)", "two different values"),
        ("[a](/worst-case?step=1)", "has no proof"),
        ("[a](/worst-case?view=upper_bound&step=7)", "from 1 to 6"),
        ("[a](/worst-case?view=table&guess=true)", "no Guess question"),
        ("[a](/selection?p=10&j=20)", "would change it to 10"),
        ("[a](/worst-case?p= 3)", "malformed"),
        ("##Next", "space after ##"),
        ("[](#no-such-label)", "no statement"),
        (r"$\nosuchcommand$", "cannot be typeset"),
        ("![a](https://example.org/a.png)", "not an image file"),
        ("![a](talk.md)", "not an image file"),
    ],
)
def test_fault_is_reported_with_its_line(read_source, line, cause):
    with pytest.raises(LectureError) as raised:
        read_source(f"# T\n\n## A\nfirst line\n{line}\n")
    assert re.fullmatch(rf".*talk\.md:5: .*{re.escape(cause)}.*", str(raised.value))


def test_every_fault_is_reported_at_once(read_source):
    with pytest.raises(LectureError, match=r"(?s):2: p=x.*:4: .*blank line"):
        read_source("## A\n[a](/worst-case?p=x)\n> note\n[a](/worst-case)\n")


@pytest.mark.parametrize(
    ("source", "encoding", "cause"),
    [
        ("", "utf-8", "no steps"),
        ("# T\n```\n## code\n```", "utf-8", "no steps"),
        ("## A\n위험", "cp949", ":2: This line is not UTF-8"),
        ("## A\n" + "a" * MAX_FILE_BYTES, "utf-8", "at most 1 MB"),
    ],
    ids=["empty", "fenced", "cp949", "large"],
)
def test_unusable_file_is_refused(read_source, source, encoding, cause):
    with pytest.raises(LectureError, match=cause):
        read_source(source, encoding)


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script><img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVa&#9;Script:alert(1)) <data:text/html,alert(1)>",
        r"$\text{<script>alert(1)</script>}$",
        '[a](https://example.org/ "\\" onclick=\\"alert(1)")',
    ],
)
def test_author_text_cannot_run(read_source, source):
    html = render_html(read_source(f"# {source}\n## {source}\n{source}\n\n> {source}"))
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    assert "alert(1)" in html
    for tag, attributes in tags:
        assert tag not in ("script", "img")
        assert not any(name.startswith("on") for name in attributes)
        assert attributes.get("href", "/").startswith(("/", "https://"))


@pytest.mark.parametrize("text", ["$5 or $10", "$5-$10", "US$5, 10 $ and $ 3", "{{ 1 + 1 }} ::: a"])
def test_text_survives(read_source, text):
    assert f"<p>{text}</p>" in render_html(read_source(f"## A\n{text}"))


def test_text_below_the_title_is_a_step_and_images_are_embedded(read_source, tmp_path):
    (tmp_path / "a b.png").write_bytes(b"image")
    lecture = read_source("---\nauthor: A\n---\n# T\n![logo](a%20b.png)\n## A\n```\n## code\n```")
    assert [join_content(step.title) for step in lecture.steps] == ["T", "A"]
    assert '<img src="data:image/png;base64,aW1hZ2U=" alt="logo"' in render_html(lecture)


def test_languages_have_the_same_messages():
    english, korean = (
        {
            key: set(re.findall(r"{\w+}", entry))
            for key, entry in load_entries(lang, "lectures").items()
        }
        for lang in ("en", "ko")
    )
    assert korean == english
