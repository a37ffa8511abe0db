"""Documents, data scripts and links that are added to a site."""

import json

from risklab.export.output import open_export
from risklab.export.site import Site
from risklab.text.markup import render_prose


def test_links_in_a_document_reach_the_task_of_their_view(tmp_path):
    with open_export(tmp_path) as files:
        site = Site(files, "ko")
        prose = "[a](/worst-case?view=limit&penalty=7.7) [b](?p=137) [c](/glossary)"
        site.add_document("notes.html", "<1>", render_prose(prose, site.make_context("home")))
        site.add_links("worst_case", [{"penalty": "ric"}], is_featured=True)
    assert site.make_task("worst_case", "limit").queries == [{"view": "limit", "penalty": "7.7"}]
    assert site.make_task("home", "price").queries == [{"p": "137"}]
    assert site.make_task("worst_case", "curves").featured_queries == [{"penalty": "ric"}]
    document = (tmp_path / "notes.html").read_text("utf-8")
    assert 'lang="ko"' in document and "<title>&lt;1&gt; · risklab" in document
    assert 'href="worst-case.html?view=limit&amp;penalty=7.7"' in document


def test_data_script_holds_text_as_data(tmp_path):
    data = {"name": '");alert("한글\u2028\\'}
    with open_export(tmp_path) as files:
        Site(files, "en").add_data("data/example", data)
    script = (tmp_path / "data/example.js").read_text("utf-8")
    name, payload = json.loads(f"[{script.removeprefix('risklab.receiveData(')[:-3]}]")
    assert (name, json.loads(payload)) == ("data/example", data)
