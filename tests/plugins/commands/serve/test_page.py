"""The page in headless Chromium, with a mouse and on a phone with touch."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from namt_core import Glossary, Translator

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH"),
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(request, browser, serve, tiny_names_model):
    url, requests, errors = serve(Translator.load(tiny_names_model), "secret"), [], []
    page = browser.new_page(**getattr(request, "param", {}))
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(url)
    page.get_by_label("API key").fill("secret")
    yield page
    page.close()
    assert errors == []
    assert all(request.removeprefix("blob:").startswith(url) for request in requests)


ARTICLE = "王建国访问了北京。\n部长王建国会见了记者。"
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}


def check(page, source, translation):
    page.get_by_role("tab", name="Check").click()
    page.get_by_label("Source text").fill(source)
    page.get_by_label("Its translation").fill(translation)
    page.get_by_role("button", name="Check names").click()


def add_entry(page, source, target):
    page.get_by_label("Another name").fill(source)
    page.get_by_label("Write it as").fill(target)
    page.get_by_role("button", name="Add", exact=True).click()


def upload_file(page, label, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label(label).set_input_files(file)


def download_text(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text("utf-8")


def hold_requests(page):
    """Return a list that collects the routes of translation requests, which stay unanswered."""
    routes = []
    page.route("**/v1/translate", lambda route: routes.append(route))
    return routes


def translate(page, text):
    page.get_by_label("Text to translate").fill(text)
    page.get_by_role("button", name="Translate text").click()


def test_page_corrected_name_applies_to_all_lines_and_downloads(page):
    translate(page, "😀王建国访问了北京。\n部长王建国会见了记者。")
    mentions = page.locator(".target mark.PER")
    expect(mentions).to_have_text(["Wang Jianguo"] * 2)
    mentions.first.hover()
    expect(page.locator(".source mark.highlighted")).to_have_text(["王建国"] * 2)
    mentions.first.click()
    correction = '=Wong, "<img src=x>"'
    page.keyboard.insert_text(correction)
    page.keyboard.press("Enter")
    expect(mentions).to_have_text([correction] * 2)
    expect(page.locator("img")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download glossary").click()
    saved = download.value.path()
    assert ',"=Wong' not in saved.read_text("utf-8")
    assert [entry[:3] for entry in Glossary.read(saved).entries] == [("王建国", correction, "PER")]
    page.get_by_role("button", name="Undo").click()
    expect(mentions).to_have_text(["Wang Jianguo"] * 2)


def test_page_check_tab_shows_findings(page):
    check(page, "部长王建国会见了记者。", "Minister Wang Jiangou met with reporters.")
    expect(page.locator("#findings tbody")).to_contain_text("Wang Jianguo")
    expect(page.locator("#check mark")).to_have_text(["王建国", "Wang Jiangou"])


@pytest.mark.parametrize(("key", "message"), [("", "needs an API key"), ("x", "key is wrong")])
def test_page_missing_or_wrong_key_shows_plain_error(page, key, message):
    page.get_by_label("API key").fill(key)
    translate(page, "北京")
    expect(page.get_by_role("alert")).to_contain_text(message)


def test_page_selection_copy_and_download_hold_only_the_translation(page):
    page.context.grant_permissions(["clipboard-read"])
    translate(page, ARTICLE)
    expect(page.locator(".target")).to_have_count(2)
    expected = page.locator(".target").all_text_contents()
    selection = page.evaluate(
        """() => {
            const [first, last] = document.querySelectorAll(".target");
            getSelection().setBaseAndExtent(first, 0, last, last.childNodes.length);
            return getSelection().toString();
        }"""
    )
    assert selection.isascii()
    page.get_by_role("button", name="Copy translation").click()
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == expected
    assert download_text(page, "Download translation").splitlines() == expected


def test_page_opened_subtitles_download_in_their_format_with_the_glossary(page):
    upload_file(page, "Open a glossary", "terms.csv", "Chinese,English\n王建国,J. G. Wong\n")
    expect(page.get_by_label("Translation of 王建国")).to_have_value("J. G. Wong")
    cue = "1\n00:00:01,500 --> 00:00:04,250\n"
    upload_file(page, "Open a file", "film.srt", f"{cue}王建国访问了北京。\n")
    expect(page.locator(".target")).to_contain_text("J. G. Wong")
    assert download_text(page, "Download translation").startswith(f"{cue}J. G. Wong")


def test_page_reload_keeps_work_until_it_is_cleared(page):
    add_entry(page, "王建国", "J. G. Wong")
    translate(page, ARTICLE)
    expect(page.locator(".target").first).to_contain_text("J. G. Wong")
    page.reload()
    assert "secret" not in page.evaluate("JSON.stringify(localStorage)")
    expect(page.get_by_label("Text to translate")).to_have_value(ARTICLE)
    page.get_by_label("API key").fill("secret")
    page.keyboard.press("Enter")
    expect(page.locator(".target").first).to_contain_text("J. G. Wong")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear saved work").click()
    page.reload()
    expect(page.get_by_label("Text to translate")).to_have_value("")
    expect(page.locator("#names li")).to_have_count(0)


def test_page_response_during_typing_keeps_draft_and_focus(page):
    translate(page, ARTICLE)
    first, second = (page.get_by_label(f"Translation of {name}") for name in ("王建国", "北京"))
    first.fill("J. G. Wong")
    routes = hold_requests(page)
    first.press("Enter")
    expect(page.locator("#progress")).to_contain_text("Translating 2 lines")
    expect(first).to_be_focused()
    second.fill("Pe")
    routes.pop().continue_()
    page.unroute("**/v1/translate")
    expect(page.locator(".target").first).to_contain_text("J. G. Wong")
    page.keyboard.type("king")
    expect(second).to_have_value("Peking")
    page.keyboard.press("Escape")
    expect(second).to_have_value("Beijing")
    assert "Pe" not in download_text(page, "Download glossary")


def test_page_failed_request_is_shown_as_failed(page):
    translate(page, ARTICLE)
    page.get_by_label("Translation of 王建国").fill("J. G. Wong")
    page.route("**/v1/translate", lambda route: route.fulfill(status=502, body="<h1>Bad</h1>"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not available (status 502)")
    expect(page.locator("#names")).to_contain_text("Not applied")
    expect(page.get_by_role("button", name="Download glossary")).to_be_disabled()
    translate(page, "王建国会见了记者。")
    expect(page.locator(".target")).to_have_count(0)
    page.unroute("**/v1/translate")
    page.get_by_role("button", name="Apply 王建国").click()
    expect(page.locator(".target")).to_contain_text("J. G. Wong")


def test_page_unchanged_name_can_be_applied_by_keyboard(page):
    translate(page, ARTICLE)
    page.get_by_role("link", name="Go to the names").focus()
    page.keyboard.press("Tab")
    mark = page.locator(".source mark").first
    expect(mark).to_be_focused()
    for key in ("Enter", "Escape"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_be_hidden()
    for key in ("Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#names")).to_contain_text("In the glossary")
    expect(mark).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Download glossary")).to_be_focused()


def test_page_correction_on_check_tab_updates_translation(page):
    translate(page, ARTICLE)
    expect(page.locator(".target")).to_have_count(2)
    page.get_by_role("tab", name="Check").click()
    add_entry(page, "北京", "Peking")
    page.get_by_role("tab", name="Translate").click()
    expect(page.locator(".target").first).to_contain_text("Peking")


def test_page_repairs_are_accepted_and_rejected_singly(page):
    add_entry(page, "王建国", "Wang Jianguo")
    wrong = "Minister Wang Jiangou met with reporters."
    check(page, "部长王建国会见了记者。\n" * 2, f"{wrong}\n" * 2)
    checkboxes = page.locator("#findings").get_by_role("checkbox")
    checkboxes.first.uncheck()
    checkboxes.last.check()
    expect(page.locator("#findings label")).to_have_text(["Not repaired", "Repaired"])
    repaired = download_text(page, "Download repaired text")
    assert repaired.splitlines() == [wrong, wrong.replace("Jiangou", "Jianguo")]


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_page_on_phone_keeps_editor_and_findings_in_viewport(page):
    translate(page, f"{ARTICLE}\n" * 10)
    page.locator(".target mark").first.tap()
    expect(page.locator("input:focus")).to_be_in_viewport(ratio=1)
    page.get_by_role("dialog").get_by_role("button", name="Cancel").tap()
    check(page, "部长王建国会见了记者。", "Minister Wang Jiangou met with reporters.")
    cell = page.get_by_role("cell").filter(has_text="Wang Jiangou").first
    assert cell.bounding_box()["height"] < 40
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_page_skipped_glossary_mention_is_shown_in_its_row(page):
    add_entry(page, "百度", "Baidu")
    translate(page, "温度是一百度。")
    expect(page.locator('#names [data-name="百度"]')).to_contain_text("Skipped 1 mention: ")
