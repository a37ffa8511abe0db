"""Uploading a file, as a student would."""

import io
from pathlib import Path

import pandas as pd
import pytest
import requests
from playwright.sync_api import expect

from risklab.data import limits
from risklab.data.samples import read_sample_bytes
from tests.support.browsers import EXPLORER_READY, find_slider, read_query
from tests.support.servers import find_free_port, serve_app

pytestmark = pytest.mark.slow
NAMES = {
    "Income": "소득",
    "Cards": "<img src=x>",
    "Limit": "=[a](www.example.org)",
    "Balance": "잔액",
}
CREDIT = pd.read_csv(io.BytesIO(read_sample_bytes("credit"))).rename(columns=NAMES)
CREDIT_CSV = CREDIT.to_csv(index=False).encode()
CRITERIA = "[data-name=criteria]"


@pytest.fixture(scope="module", autouse=True)
def wait_for_solvers(server):
    """A first run compiles the solvers, which can exceed a page's timeout."""
    requests.get(f"{server.url}/frame/your-data/criteria", timeout=600).raise_for_status()


def upload_file(page, content, name="private.csv"):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )


def analyse_file(page, content=CREDIT_CSV, response="잔액"):
    upload_file(page, content)
    page.locator("select[name=response]").select_option(label=response)


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_upload_outlasts_a_link_that_is_followed_before_streamlit_starts(open_page):
    held_routes = []
    page = open_page(
        "your-data?lang=en",
        before=lambda page: page.route(
            "**/static/js/index*", lambda r: held_routes.append(r), times=1
        ),
    )
    analyse_file(page)
    expect(page.locator(CRITERIA)).to_contain_text("잔액")
    page.get_by_role("link", name="한국어").click()
    while not held_routes:
        page.wait_for_timeout(50)
    held_routes[0].continue_()
    expect(page.locator(f".site[lang=ko] {CRITERIA}")).to_contain_text("잔액")


def test_upload_stays_text_and_stays_private(open_page):
    page, urls = open_page("your-data?lang=en"), []
    page.on("request", lambda request: urls.append(request.url))
    upload_file(page, CREDIT.to_csv(index=False, sep=";", decimal=",").encode("cp949"))
    expect(page.get_by_text("then choose the response")).to_be_visible()
    expect(page.locator(".explorer")).to_have_count(0)
    expect(page.locator(".preview")).to_contain_text("14.891")
    page.get_by_label("Response").select_option(label="잔액")
    table = page.locator(CRITERIA)
    expect(table).to_contain_text("Response 잔액: n = 400, p = 12")
    expect(table).to_contain_text("<img src=x>")
    assert table.locator("thead").bounding_box()["y"] < 620
    with page.expect_download() as download:
        table.get_by_role("button", name="CSV").click()
    assert "ric,'=[a](www.example.org),0.1944" in Path(download.value.path()).read_text("utf-8")

    click_button(page, "Map of Π")
    expect(page.locator("[data-name=map] .ytick", has_text="<img src=x>")).to_have_count(1)
    expect(page.locator(".readout code")).to_contain_text("=[a](www.example.org)")
    expect(page.locator("main :is(img[src], a[href*=example])")).to_have_count(0)
    page.wait_for_url("**/your-data?view=map&lang=en")
    assert not [url for url in urls if "private" in url or "%EC" in url]
    expect(open_page(page.url).locator("[data-name=map]")).to_contain_text("Income")

    page.get_by_role("link", name="한국어").click()
    expect(page.locator("[data-name=map]")).to_contain_text("선택되는 변수")
    click_button(page, "프로젝터")
    expect(page.get_by_role("button", name="데이터와 설정: private.csv")).to_be_visible()
    expect(page.locator("select[name=response]")).to_be_hidden()
    expect(page.locator("[data-name=map]")).to_contain_text("소득")


def test_refusal_names_the_cell_and_is_resolved_by_keyboard(open_page):
    page, frame = open_page("your-data?lang=en"), CREDIT.astype(object)
    frame.loc[5, "Age"] = "**old**"
    analyse_file(page, frame.to_csv(index=False).encode())
    expect(page.get_by_role("alert")).to_contain_text("holds numbers, but row 7 has “**old**”")
    expect(page.locator(".explorer")).to_have_count(0)
    page.get_by_label("Response").focus()
    for key in ("Tab", "Tab", "Enter", "Tab", "Tab", "Tab"):
        page.keyboard.press(key)
    field = page.get_by_label("Other missing values")
    expect(field).to_be_focused()
    expect(field).to_be_in_viewport()
    page.keyboard.type("**old**\n")
    expect(page.locator(CRITERIA)).to_contain_text("n = 399")
    expect(page.get_by_text("Dropped 1 of 400 rows")).to_be_visible()
    expect(field).to_be_focused()


def test_restored_row_and_column_outlast_a_visit_to_a_lesson(open_page):
    page, frame = open_page("your-data?lang=en"), CREDIT[["ID", "소득", "Age", "잔액"]]
    total_row = ",".join(["Total", *map(str, frame.sum().round(3)[1:])])
    analyse_file(page, (frame.to_csv(index=False) + total_row).encode())
    table = page.locator(CRITERIA)
    expect(table).to_contain_text("n = 400, p = 3")
    expect(page.locator(".preview tr.excluded")).to_contain_text("Row 402: total")
    page.get_by_label("Use: ID").check()
    expect(table).to_contain_text("n = 400, p = 4")
    expect(page.get_by_label("Use: ID")).to_be_focused()
    page.get_by_label("Use: ID").uncheck()
    expect(table).to_contain_text("n = 400, p = 3")
    page.get_by_label("Use: Row 402").check()
    expect(table).to_contain_text("n = 401, p = 3")
    click_button(page, "Leave out")
    page.locator("#data-drop").get_by_label("Age").check()
    click_button(page, "More settings")
    page.get_by_label("Noise level σ").fill("250")
    page.keyboard.press("Enter")
    summary = "n = 401, p = 2 with the intercept, σ = 250"
    expect(table).to_contain_text(summary)

    page.locator("#menu a[data-page=worst_case]").click()
    page.wait_for_selector(f".site[data-page=worst_case] {EXPLORER_READY}")
    page.go_back()
    expect(table).to_contain_text(summary)
    expect(page.get_by_label("Use: Row 402")).to_be_checked()
    expect(page.locator("[name=sigma]")).to_have_value("250")
    click_button(page, "Remove the file")
    expect(table).to_contain_text("Response Balance: n = 400, p = 12 with the intercept, σ = 98.79")


def test_refused_file_has_a_visible_message_and_no_results(open_page, tmp_path):
    page, path, urls = open_page("your-data?lang=en"), tmp_path / "large.csv", []
    page.on("request", lambda request: urls.append(request.url))
    with path.open("wb") as file:
        file.truncate(limits.BYTES + 1)
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text("larger than the limit of 64 MB")).to_be_in_viewport()
    expect(page.locator(".explorer, .preview table")).to_have_count(0)
    assert not [url for url in urls if "/upload" in url]

    page.route("**/upload?", lambda route: route.fulfill(status=507), times=1)
    upload_file(page, CREDIT_CSV)
    expect(page.get_by_text("fill the server's memory")).to_be_in_viewport()
    expect(page.locator(".explorer, .preview table")).to_have_count(0)
    click_button(page, "Try again")
    expect(page.get_by_text("then choose the response")).to_be_visible()


def test_upload_is_sent_again_after_a_restart(open_page):
    port = find_free_port()
    with serve_app(port=port, prefix="/course") as server:
        page = open_page(f"{server.url}/your-data?view=sizes&lang=en")
        analyse_file(page, CREDIT[["소득", "Age", "잔액"]].to_csv(index=False).encode())
        expect(page.locator(".readout")).to_contain_text("of 2 columns")
    click_button(page, "Criteria")
    expect(page.locator(".offline-notice")).to_be_visible()
    with serve_app(port=port, prefix="/course"):
        summary = "Response 잔액: n = 400, p = 3"
        expect(page.locator(CRITERIA)).to_contain_text(summary, timeout=90_000)


def test_sample_is_not_shown_under_a_file_chosen_offline(open_page):
    page = open_page("your-data?lang=en")
    page.context.set_offline(True)
    upload_file(page, CREDIT_CSV)
    expect(page.locator("[data-message=offline]")).to_be_visible()
    expect(page.locator(".explorer, .preview table")).to_have_count(0)
    page.context.set_offline(False)
    expect(page.locator(".preview")).to_contain_text("소득")


def test_upload_works_in_a_cross_site_iframe(open_page, server):
    address = f"{server.url}/your-data?lang=en"
    host_url = server.url.replace("127.0.0.1", "classroom.test") + "/_stcore/health"
    page = open_page(host_url, ready="body")
    page.set_content(f'<iframe src="{address}" width="1200" height="700"></iframe>')
    frame = page.frame_locator("iframe")
    expect(frame.locator(CRITERIA)).to_contain_text("Response Balance")
    analyse_file(frame)
    expect(frame.locator(CRITERIA)).to_contain_text("Response 잔액")
    with page.expect_popup() as popup:
        frame.get_by_role("link", name="its own tab").click()
    assert popup.value.url == address


def test_link_holds_the_sample_and_the_penalty(open_page):
    page = open_page("your-data?view=sizes&lang=en")
    expect(page.get_by_role("link", name="its own tab")).to_be_hidden()
    click_button(page, "Diabetes")
    expect(page.locator(".readout")).to_contain_text("keeps 6 of 10")
    click_button(page, "BIC")
    expect(page.locator(".readout")).to_contain_text("keeps 5 of 10")
    page.wait_for_url("**penalty=6.09**")
    phone = open_page(page.url, viewport={"width": 360, "height": 740})
    expect(phone.locator(".readout")).to_contain_text("keeps 5 of 10")
    phone.locator(".preview-fold summary").click()
    click_button(phone, "More settings")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360

    page.get_by_role("link", name="Credit at Π = 0").click()
    expect(page.locator(".readout")).to_contain_text("keeps 11 of 11")
    expect(page.locator("[data-sample=credit]")).to_have_attribute("aria-pressed", "true")
    page.wait_for_url("**penalty=0&**")
    assert read_query(page) == {"view": "sizes", "penalty": "0", "lang": "en"}
    invalid = open_page("your-data?sample=other&lang=en")
    expect(invalid.get_by_role("alert")).to_contain_text("was not used")


def test_static_site_has_the_samples_live(open_page, exported_site):
    page = open_page(f"{(exported_site / 'your-data.html').as_uri()}?view=map&sample=longley")
    expect(page.get_by_text("need the risklab server")).to_be_visible()
    find_slider(page, "penalty").fill("25")
    expect(page.locator(".readout")).to_contain_text("keeps 2 of 6")
    click_button(page, "Diabetes")
    expect(page.locator(".readout")).to_contain_text("keeps 2 of 10")
    page.get_by_role("link", name="Π = 0.1").click()
    expect(page.locator(".readout")).to_contain_text("keeps 9 of 10")
    expect(page.locator(".explorer .notice:visible")).to_have_count(0)
