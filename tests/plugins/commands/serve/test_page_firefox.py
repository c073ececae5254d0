"""The page in headless Firefox. Playwright drives only its own build, so this uses Selenium."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from namt_core import Translator

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = shutil.which("geckodriver")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (FIREFOX and GECKODRIVER), reason="needs Firefox and geckodriver"),
]


@pytest.fixture
def driver(tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as driver:
        driver.implicitly_wait(30)
        yield driver


def test_page_opens_corrects_reloads_and_downloads(driver, serve, tiny_names_model, tmp_path):
    def find_element(selector):
        return driver.find_element(By.CSS_SELECTOR, selector)

    def wait_until(predicate):
        WebDriverWait(driver, 30).until(lambda _: predicate())

    def wait_for_translation(text):
        script = "return document.querySelector('.target')?.textContent ?? ''"
        wait_until(lambda: text in driver.execute_script(script))

    cue = "1\n00:00:01,500 --> 00:00:04,250\n"
    (tmp_path / "film.srt").write_text(f"{cue}王建国访问了北京。\n", "utf-8")
    driver.get(serve(Translator.load(tiny_names_model)))
    find_element("[name=text-file]").send_keys(str(tmp_path / "film.srt"))
    find_element(".target mark.PER").click()
    driver.switch_to.active_element.send_keys("J. G. Wong", Keys.ENTER)
    wait_for_translation("J. G. Wong")
    assert driver.switch_to.active_element.text == "J. G. Wong"

    driver.refresh()
    wait_for_translation("J. G. Wong")
    find_element("#translate .download").click()
    output = tmp_path / "film.en.srt"
    wait_until(lambda: output.exists() and output.stat().st_size)
    assert output.read_text("utf-8").startswith(f"{cue}J. G. Wong")
