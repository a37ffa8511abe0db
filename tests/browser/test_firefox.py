"""The main flows in Firefox."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from risklab.data.samples import read_sample_bytes
from risklab.exercises import QUESTIONS
from tests.support.browsers import EXPLORER_READY
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def find(firefox):
    return lambda selector: firefox.find_element("css selector", selector)


def test_drag_preset_tab_proof_navigation_and_back(firefox, find, server):
    firefox.get(f"{server.url}/coordinate-risk?lang=en")
    find(EXPLORER_READY)
    curves = find(".scatterlayer").get_attribute("innerHTML")
    ActionChains(firefox).click_and_hold(find("[name=penalty]")).move_by_offset(20, 0).perform()
    wait_until(lambda: find(".scatterlayer").get_attribute("innerHTML") != curves)
    ActionChains(firefox).release().perform()
    wait_until(lambda: "penalty=1" in firefox.current_url)

    find("[data-preset=aic]").click()
    find(EXPLORER_READY)
    find("[name=penalty]").send_keys(Keys.ARROW_RIGHT)
    find("[data-tab=parts]").click()
    wait_until(lambda: firefox.current_url.endswith("view=parts&penalty=2.05&lang=en"))

    find("#menu [data-page=lasso_slow_rate]").click()
    find(".explorer[data-page=lasso_slow_rate][data-pending=false]")
    find("[data-tab=proof]").click()
    find("[data-step='2']").click()
    assert wait_until(lambda: find(".stepper .chosen .sides").text)
    assert find(".formula math").size["width"] > 0

    firefox.back()
    find(".explorer[data-page=coordinate_risk][data-view=parts][data-pending=false]")
    assert find("[name=penalty]").get_attribute("value") == "2.05"


def test_upload_is_analysed(firefox, find, server, tmp_path):
    path = tmp_path / "economy.csv"
    path.write_bytes(read_sample_bytes("longley"))
    firefox.get(f"{server.url}/your-data?lang=en")
    find(EXPLORER_READY)
    find("input[type=file]").send_keys(str(path))
    find(".uploaded:not([hidden])")
    find(".data-form[data-pending=false]")
    Select(find("select[name=response]")).select_by_visible_text("TOTEMP")
    read_results = "return document.querySelector('[data-name=criteria]')?.textContent ?? ''"
    assert wait_until(lambda: "TOTEMP: n = 16" in firefox.execute_script(read_results))


def test_exercise_answer_is_marked_and_kept(firefox, find, server):
    key = QUESTIONS["threshold"].make_exercise(7).problem.parts[0].key
    firefox.get(f"{server.url}/exercises?view=threshold&seed=7&lang=en")
    find(".answer-form:not(.outdated) input").send_keys(key, Keys.ENTER)
    assert wait_until(lambda: "Correct" in find(".feedback").text)
    firefox.refresh()
    assert wait_until(lambda: find(".answer-form input").get_property("value") == key)
