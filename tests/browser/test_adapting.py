import docx
from playwright.sync_api import expect

from evaluations.models import Output
from tests.factories import SIMPLE, SOURCE, finished_session, make_model
from tests.scripted import says


def test_a_text_goes_from_paste_to_a_handout_in_four_clicks(open_page, researcher, scripted):
    scripted.script(
        "alpha", says(f"{SIMPLE} The vista is idyllic."), says("1. **Idyllic** - very nice")
    )
    make_model(url=scripted.url)
    page = open_page(researcher, "/")
    page.get_by_role("link", name="Adapt").click()
    expect(page.locator("main")).to_contain_text("will be sent to Scripted")
    page.get_by_label("Text", exact=True).fill(SOURCE)
    page.get_by_role("button", name="Adapt").click()
    expect(page.locator("#verdict")).to_contain_text("It reads as")
    expect(page.locator("#checked mark", has_text="idyllic")).to_be_visible()
    assert "alpha" not in page.locator("main").inner_text()
    page.get_by_role("button", name="Make a handout").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download for Word").click()
    assert "idyllic: very nice" in [
        each.text for each in docx.Document(download.value.path()).paragraphs
    ]
    page.get_by_role("button", name="Print view").click()
    expect(page.locator(".handout")).to_contain_text("Today tourists buy ice cream")


def test_edits_are_rechecked_on_a_pause_and_saved_before_going_on(open_page, researcher):
    session = finished_session(researcher)
    page = open_page(researcher, f"/sessions/{session.pk}/draft/?edit=1")
    page.get_by_label("Your version").fill(SIMPLE.replace("1850", "1950"))
    expect(page.locator("#checked [data-flags='number?']")).to_contain_text("1950")
    page.get_by_label("Your version").fill(f"{SIMPLE} The end.")
    page.get_by_role("link", name="Done editing").click()
    expect(page.get_by_role("link", name="Edit", exact=True)).to_be_visible()
    expect(page.locator("#checked .text")).to_contain_text("The end.")
    assert list(Output.objects.values_list("text", flat=True)) == [SIMPLE, f"{SIMPLE} The end."]
