"""The live figures, the link and the tools around them."""

import io
import math
import re
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import riskcore
from risklab.frontend import build_assets
from risklab.lessons import exhibit
from tests.support.browsers import EXPLORER_READY, find_slider, press_slider, read_query

pytestmark = pytest.mark.slow
PLOT = "document.querySelector('.plot')"
READ_DRAWING = """() => {
  const read = (selector) => [...document.querySelectorAll(selector)].map(
    e => [...['d', 'transform', 'x', 'y', 'text-anchor', 'display'].map(a => e.getAttribute(a)),
          e.textContent, e.style.fill, e.style.stroke, e.style.strokeDasharray].join());
  const ticks = read(':is(.xtick, .ytick) text, .gridlayer path').sort();
  return [...read('.scatterlayer :is(path, text)'), ...ticks];
}"""
REDRAW = """() => Promise.all([...document.querySelectorAll('.plot')].map(
    plot => Plotly.newPlot(plot, plot.data, plot.layout)))"""


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_selector(EXPLORER_READY)


def download_figure(page, label):
    with page.expect_download() as download:
        page.locator(".figure-footer").get_by_text(label).click()
    return download.value.path().read_bytes()


def test_figure_follows_the_drag_in_place_and_keeps_the_value_in_view(open_page):
    page = open_page("coordinate-risk")
    history_length = page.evaluate(f"{PLOT}.isOriginal = true, history.length")
    press_slider(page, "penalty", 0.5)
    expect(page.locator(".readout")).to_contain_text(re.compile(r"Π\s=\s1[45]"))
    page.wait_for_function(f"{PLOT}.layout.yaxis.range[1] > {riskcore.worst_risk(14)}")
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"penalty=1[45]"))
    assert page.evaluate(f"[{PLOT}.isOriginal, history.length]") == [True, history_length]


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("selection", "penalty"),
        ("selection", "p"),
        ("best-penalty", "penalty"),
        ("lasso-fast-rate", "lam"),
        ("least-squares", "n"),
        ("coordinate-risk?view=parts", "penalty"),
        ("sub-gaussian?view=packing", "points"),
        ("coordinate-risk?view=simulated", "penalty"),
    ],
)
def test_moved_points_equal_a_full_redraw(open_page, address, key):
    page, warnings = open_page(address), []
    page.on("console", lambda message: "Plotly.react" in message.text and warnings.append(message))
    before = page.evaluate(READ_DRAWING)
    press_slider(page, key, 0.3)
    page.mouse.up()
    page.wait_for_selector(EXPLORER_READY)
    find_slider(page, key).press("ArrowRight")
    page.wait_for_selector(EXPLORER_READY)
    moved = page.evaluate(READ_DRAWING)
    page.evaluate(REDRAW)
    assert before != moved == page.evaluate(READ_DRAWING)
    assert not warnings


def test_merged_markers_cover_the_area_of_a_full_redraw(open_page):
    def read_markers():
        """Return each trace's bounding box, and the centres of its circles."""
        groups = page.locator(".scatterlayer .points:has(.point)").all()
        boxes = [
            g.evaluate("g => ['x', 'y', 'width', 'height'].map(k => g.getBBox()[k])")
            for g in groups
        ]
        centre = r"(?:translate\(|M(?=[\d.,]+m))([\d.]+,[\d.]+)"
        return np.array(boxes), [re.findall(centre, group.inner_html()) for group in groups]

    page = open_page("lasso?view=zeros")
    press_slider(page, "lam", 0.15)
    page.mouse.up()
    page.wait_for_selector(EXPLORER_READY)
    assert page.locator(".scatterlayer .point").count() < 10
    boxes, centres = read_markers()
    page.evaluate(REDRAW)
    expected_boxes, expected_centres = read_markers()
    assert centres == expected_centres and sum(map(len, centres)) == 2 * 401
    assert boxes == pytest.approx(expected_boxes, abs=0.05)


def test_merged_markers_separate_when_there_are_fewer(open_page):
    page = open_page("lasso?view=zeros")
    draw_points = """(count) => {
      const { stage } = risklab.page.content;
      const [block] = stage.blocks;
      const x = Array.from({ length: count }, (_, index) => index / count);
      const data = block.data.map((t) => (t.marker?.size === 4 ? { ...t, x, y: x } : t));
      stage.blocks = [{ ...block, data }];
      stage.draw();
    }"""
    for count in (300, 250, 150):
        page.evaluate(draw_points, count)
    read_markers = "nodes => nodes.map(e => [e.getAttribute('d'), e.getAttribute('transform')])"
    moved = page.locator(".point").evaluate_all(read_markers)
    page.evaluate(REDRAW)
    assert len(moved) == 2 * 150 + 1
    assert moved == page.locator(".point").evaluate_all(read_markers)


def test_first_figure_needs_neither_streamlit_nor_plotlys_other_traces(open_page):
    def block_streamlit(page):
        page.route("**/static/js/**", lambda route: route.abort())

    page = open_page("coordinate-risk", before=block_streamlit)
    expect(page).to_have_title(re.compile(" · risklab$"))
    assert page.evaluate("typeof Plotly.registerOtherTraces") == "function"
    bundle = build_assets()["plotly.min.js"]
    assert b"function(root, factory)" not in bundle and b'name:"scattermap"' not in bundle
    page.locator("#menu [data-page=worst_case]").click()
    page.wait_for_selector(".explorer[data-page=worst_case][data-pending=false]")


def test_preset_follows_a_log_slider_and_survives_reload_until_reset(open_page):
    page = open_page("coordinate-risk?view=parts&p=137&w=junk")
    expect(page.locator(".notice:visible")).to_contain_text("w=junk")
    click_button(page, "RIC")
    expect(page).to_have_url(re.compile(r"penalty=9\.83996"))
    page.reload()
    page.get_by_text("More settings").click()
    press_slider(page, "p", 1.05)
    expect(find_slider(page, "penalty")).to_have_attribute("aria-valuetext", "27.63")
    page.mouse.up()
    expect(page).to_have_url(re.compile("p=1000000"))
    click_button(page, "Reset")
    expect(page.locator(".readout")).to_contain_text("1.643")
    expect(page).to_have_url(re.compile(r"\?view=parts&lang=en$"))


def test_lambda_follows_its_preset_under_quick_keys(open_page):
    page = open_page("lasso-slow-rate")
    for _ in range(10):
        find_slider(page, "n").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"\?n=200&lang=en$"))
    expect(find_slider(page, "lam")).to_have_attribute("aria-valuetext", "0.2998")


def test_tabs_share_equal_controls_and_the_pin(open_page):
    page = open_page("coordinate-risk?penalty=5")
    click_button(page, "Pin")
    find_slider(page, "penalty").press("ArrowRight")
    for view in ("surface", "parts"):
        page.locator(f"[data-tab={view}]").click()
        expect(page).to_have_url(re.compile(rf"view={view}&penalty=5\.05&pin\.penalty=5&"))
    expect(page.locator(".readout")).to_contain_text(re.compile(r"Pinned in grey: .*Π\s=\s5\."))

    page = open_page("pitfalls?view=criteria&p=6")
    page.locator("[data-tab=limits]").click()
    expect(find_slider(page, "p")).to_have_attribute("aria-valuetext", "100")


def test_guess_hides_every_answer_until_reveal(open_page):
    # This listener runs after the document is parsed, and before the page's own.
    note_visibility = """addEventListener("DOMContentLoaded", () => (window.wasVisible =
      document.querySelector(".takeaway").checkVisibility({ visibilityProperty: true })))"""
    page = open_page(
        "best-penalty?guess=true", before=lambda page: page.add_init_script(note_visibility)
    )
    assert page.evaluate("wasVisible") is False
    expect(page.locator(".readout")).to_contain_text("Guess")
    for selector in (".formula", ".intro", ".course", ".takeaway"):
        expect(page.locator(selector)).to_be_hidden()
    assert "8.45" not in page.locator(".site").inner_text()
    click_button(page, "Reveal")
    expect(page.locator(".takeaway")).to_be_visible()
    assert "8.45" in page.locator(".explorer").inner_text()


def test_camera_is_kept_and_saved_until_reset(open_page):
    page = open_page("coordinate-risk?view=surface", webgl=True)
    eye = f"{PLOT}._fullLayout.scene._scene.getCamera().eye"
    page.wait_for_function(f"{PLOT}._fullLayout.scene?._scene")
    printed, printed_image = page.evaluate(eye), download_figure(page, "PNG")
    page.locator(".plot").hover()
    page.mouse.down()
    page.mouse.move(700, 330, steps=4)
    page.mouse.up()
    page.wait_for_timeout(700)
    turned = page.evaluate(eye)
    assert turned != pytest.approx(printed, abs=0.05)
    before, after = (
        np.asarray(Image.open(io.BytesIO(image)).convert("L"), dtype=float)
        for image in (printed_image, download_figure(page, "PNG"))
    )
    assert (np.abs(before - after) > 20).mean() > 0.03
    find_slider(page, "penalty").press("ArrowRight")
    page.wait_for_function(f"{PLOT}.data.some(trace => trace.name === 'Π = 2.05')")
    assert page.evaluate(eye) == pytest.approx(turned, abs=0.01)
    click_button(page, "Reset")
    page.wait_for_function(f"Math.abs({eye}.x - {printed['x']}) < 0.01")


@pytest.mark.parametrize(
    ("address", "compute_height"),
    [
        ("best-penalty?view=surface", riskcore.risk_inflation),
        (
            "lasso-slow-rate?view=surface&d=200",
            lambda n, s: 4 * s * math.sqrt(2 * math.log(2 * 200 / 0.05) / n),
        ),
    ],
)
def test_surface_reports_the_point_under_the_pointer(open_page, address, compute_height):
    page = open_page(address, webgl=True)
    page.wait_for_function(f"{PLOT}._fullLayout.scene?._scene")
    box, label = page.locator(".plot").first.bounding_box(), page.locator(".hovertext .nums")
    page.mouse.move(box["x"] + 0.47 * box["width"], box["y"] + 0.5 * box["height"], steps=3)
    x, y, z = map(float, re.split("[,:] ", label.text_content()))
    assert z == pytest.approx(compute_height(x, y), rel=3e-3)


@pytest.mark.parametrize(
    "address",
    [
        "best-penalty?view=surface",
        "restricted-eigenvalue?view=cone",
        "best-penalty?view=optimum",
        "best-penalty?view=surface&contour=true",
    ],
)
def test_edited_plotly_draws_the_pixels_of_the_original(open_page, address):
    def serve_original(page):
        original_path = files("plotly") / "package_data/plotly.min.js"
        page.route("**/plotly.min.js", lambda route: route.fulfill(path=original_path))

    images = []
    for before in (None, serve_original):
        page = open_page(address, webgl=True, before=before)
        page.evaluate("document.fonts.ready")
        page.wait_for_timeout(1000)  # a scene is rendered after its first animation frame
        images.append(Image.open(io.BytesIO(page.locator(".blocks").screenshot())).convert("L"))
        page.close()
    edited, original = (np.asarray(image, dtype=float) for image in images)
    assert (original < 200).mean() > 0.02
    assert (np.abs(edited - original) > 10).mean() < 0.002


def test_contours_replace_the_surface_without_webgl(open_page):
    page = open_page("coordinate-risk?view=surface")
    assert page.evaluate(f"{PLOT}.data[0].type") == "contour"
    assert "contour" not in read_query(page)


def test_downloads_and_snippet_follow_the_settings(open_page):
    page = open_page("coordinate-risk?penalty=5")
    assert (
        download_figure(page, "CSV").decode()
        == exhibit("coordinate-risk", penalty=5).blocks[0].csv()
    )
    assert "Π = 5" in download_figure(page, "SVG").decode()
    page.get_by_text("Reproduce with riskcore").click()
    expect(page.locator(".snippet")).to_contain_text("penalty = 5.0")
    find_slider(page, "penalty").press("ArrowRight")
    expect(page.locator(".snippet")).to_contain_text("penalty = 5.05")


def test_proof_step_is_highlighted_beside_the_text_with_both_sides(open_page):
    page = open_page("lasso-slow-rate")
    step = page.locator(".reading .proof[data-view=proof] > ol > li").nth(1)
    step.click(position={"x": 2, "y": 5})
    expect(page).to_have_url(re.compile(r"view=proof&step=2"))
    expect(step.locator(".sides")).to_have_text(re.compile(r"[\d.]+ [≤=] [\d.]+"))
    expect(step).to_be_in_viewport()
    expect(page.locator(".plot").first).to_be_in_viewport(ratio=1)
    page.wait_for_function(f"{PLOT}.data.some(trace => trace.opacity < 0.5)")
    page.reload()
    expect(page.locator("[data-step='2']")).to_have_attribute("aria-pressed", "true")


def test_task_sets_the_explorer_and_reveals_its_answer_on_request(open_page):
    page = open_page("worst-case")
    task = page.locator(".tasks:visible li:has(a[data-query*=penalty])").first
    expect(task.locator(".answer p")).to_be_hidden()
    link = task.locator("a[data-query*=penalty]:visible").last
    link.click()
    page.wait_for_selector(EXPLORER_READY)
    query = dict(pair.split("=") for pair in link.get_attribute("data-query").split("&"))
    expected = re.findall(r"\*\*(.+?)\*\*", exhibit("worst-case", **query).readout)
    expect(page.locator(".readout strong")).to_have_text(expected)
    task.get_by_text("Answer").click()
    expect(task.locator(".answer p")).to_be_visible()


def test_symbol_shows_its_glossary_entry(open_page):
    page = open_page("worst-case")
    page.locator(".formula [data-term]", has_text="Π").first.hover()
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile("penalty", re.IGNORECASE))
    page.get_by_role("tooltip").get_by_role("link").last.click()
    expect(page).to_have_url(re.compile(r"/setup\?lang=en#"))
    expect(page.locator(f"#{page.url.partition('#')[2]}")).to_be_in_viewport()
