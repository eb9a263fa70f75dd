from playwright.sync_api import expect

from tests.factories import SIMPLE, SOURCE, make_model
from tests.scripted import says


def test_a_file_goes_through_preview_and_a_run_to_results(open_page, researcher, scripted):
    scripted.script("alpha", says(SIMPLE))
    make_model(url=scripted.url)
    page = open_page(researcher, "/studies/new/")
    content = f"passage;kind\n{SOURCE};news\n{SOURCE} It rains.;news".encode()
    page.get_by_label("Files").set_input_files(
        {"name": "pilot.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#outcome")).to_contain_text("no column is called")
    page.get_by_label("passage").select_option("source")
    expect(page.locator("#outcome")).to_contain_text("2 texts")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="pick prompts and models").click()
    page.get_by_label("A1").check()
    page.get_by_label("alpha").check()
    expect(page.locator("#forecast")).to_contain_text("2 calls")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".results tbody th")).to_have_text("A1 · alpha")
    page.get_by_label("Figure", exact=False).last.select_option("fkgl")
    expect(page.locator("#heat-map svg")).to_contain_text("Flesch-Kincaid")
    page.locator("#heat-map svg a").click()
    page.get_by_role("link", name="Text 1").click()
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".source .text")).to_contain_text("It rains.")


def test_a_pdf_opens_into_the_text_box(open_page, researcher, browser):
    printer = browser.new_page()
    printer.set_content(f"<p style='width: 20em'>{SOURCE}</p>")
    document = {"name": "harbour.pdf", "mimeType": "application/pdf", "buffer": printer.pdf()}
    printer.close()
    page = open_page(researcher, "/")
    page.locator("#document").set_input_files(document)
    box = page.get_by_label("Text", exact=True)
    expect(box).not_to_have_value("")
    assert box.input_value().split() == SOURCE.split()
