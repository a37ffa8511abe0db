"""Every view on a projector and on a phone, and every page under axe-core."""

import io

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image

from risklab.lessons import LESSON_PAGES, PAGES, load_lesson

pytestmark = pytest.mark.slow
PROJECTOR, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
# These loops run in the page, which is several times quicker than a command for each step.
VISIT_PAGES = """async ([names, measure]) => {
  const find = (selector) => document.querySelector(selector);
  const waitForPage = async (name) => {
    const deadline = performance.now() + 120_000;
    while (!find(`.site[data-page=${name}]`) || find("[data-pending=true]")) {
      if (performance.now() > deadline) throw new Error(`page ${name} stayed pending`);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  };
  const results = {};
  for (const name of names) {
    find(`#menu [data-page=${name}]`).click();
    await waitForPage(name);
    results[name] = await eval(measure)(() => waitForPage(name));
  }
  return results;
}"""
MEASURE_VIEWS = """async (waitForPage) => {
  const sizes = {};
  for (const tab of document.querySelectorAll("[data-tab]")) {
    tab.click();
    await waitForPage();
    const parts = document.querySelectorAll(".tools, .blocks figure:first-child, .stepper");
    sizes[tab.dataset.tab] = {
      lowest_edge: Math.max(...[...parts].map((part) => part.getBoundingClientRect().bottom)),
      overflow: document.documentElement.scrollWidth - innerWidth,
      controls: document.querySelector(".controls").offsetHeight,
    };
  }
  return sizes;
}"""
RUN_AXE = """async () => {
  const overflow = document.documentElement.scrollWidth - innerWidth;
  // axe has no rule for the inside of MathML or SVG, whose thousands of nodes slow it down.
  for (const math of document.querySelectorAll("math")) math.textContent = math.textContent;
  const context = { include: [".site"], exclude: ["math", ".plot > *"] };
  const { violations } = await axe.run(context, { resultTypes: ["violations"] });
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const problems = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)}`);
  return overflow > 0 ? [...problems, `overflow of ${overflow} px`] : problems;
}"""


@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.parametrize(
    ("query", "viewport", "limits"),
    [
        ("projector=true", PROJECTOR, {"lowest_edge": PROJECTOR["height"], "overflow": 0}),
        ("", PHONE, {"controls": PHONE["height"] / 4, "overflow": 0}),
    ],
    ids=["projector", "phone"],
)
def test_every_view_fits_the_screen(open_page, query, viewport, limits, lang):
    page = open_page(f"?lang={lang}&{query}", viewport=viewport, needs_streamlit=True)
    sizes = page.evaluate(VISIT_PAGES, [list(LESSON_PAGES), MEASURE_VIEWS])
    failures = [
        (name, view.name, key, size)
        for name in LESSON_PAGES
        for view in load_lesson(name).views
        for key, limit in limits.items()
        if (size := sizes[name][view.name][key]) > limit
    ]
    assert not failures, str(failures)


@pytest.mark.parametrize(
    "address", ["lasso-slow-rate?view=surface", "restricted-eigenvalue?view=cone"]
)
def test_scene_stays_whole_when_a_tablet_is_turned_upright(open_page, address):
    page = open_page(f"{address}&projector=true", webgl=True)
    page.set_viewport_size({"width": 820, "height": 1180})
    page.wait_for_function("document.querySelector('.plot')._fullLayout.height > 500")
    page.wait_for_timeout(1000)
    image = Image.open(io.BytesIO(page.locator(".plot").first.screenshot())).convert("L")
    drawn_columns = np.flatnonzero((np.asarray(image) < 200).any(axis=0)) / image.width
    assert 0.005 < drawn_columns[0] < 0.2
    assert 0.8 < drawn_columns[-1] < 0.995


@pytest.mark.parametrize(
    ("scheme", "lang", "viewport"), [("light", "en", PROJECTOR), ("dark", "ko", PHONE)]
)
def test_axe_finds_nothing_serious(open_page, scheme, lang, viewport):
    page = open_page(f"?lang={lang}", color_scheme=scheme, viewport=viewport, needs_streamlit=True)
    page.evaluate(Axe().axe_script)
    assert page.evaluate(VISIT_PAGES, [list(PAGES), RUN_AXE]) == {name: [] for name in PAGES}
