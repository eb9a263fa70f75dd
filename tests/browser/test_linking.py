import pytest
from playwright.sync_api import expect

from evaluations.models import User
from tests.browser.board import marked, sentence
from tests.factories import finished_session
from tests.processes import wait_until

REPLY = (
    "Here is the simplified text:\nLocal fishermen built the harbour in 1905. "
    "Quantum computers use qubits to factor large integers. "
    "Today tourists buy ice cream on the beach."
)


@pytest.fixture
def address(researcher):
    return finished_session(researcher, [REPLY], is_shared=True).get_absolute_url()


@pytest.fixture
def page(open_page, researcher, address):
    return open_page(researcher, address)


def flags(page, column):
    sentences = page.locator(".column").nth(column).locator("[data-sentence]")
    return sentences.evaluate_all("all => all.map(each => each.dataset.flags ?? '')")


def test_flags_are_shown_on_sentences_and_counted_on_the_column(page):
    assert flags(page, 1) == ["chatter?", "number?", "added?", ""]
    assert flags(page, 0) == ["", "dropped?", ""]
    expect(page.locator(".changes p")).to_have_text("2 reworded · 1 dropped · 1 added")
    page.get_by_text("To check").click()
    page.get_by_role("button", name="Check “1905”").click()
    assert marked(page, "pinned") == [[0], [1]]


def test_the_slider_switches_method_one_click_goes_back_and_the_choice_is_kept(
    page, open_page, researcher, address
):
    sentence(page, 1, 2).dispatch_event("click")
    assert marked(page, "pinned")[0] == []
    page.get_by_label("Linearity λ").fill("2")
    assert marked(page, "pinned")[0] == [1]
    page.reload()
    expect(page.locator("#linearity-value")).to_have_text("2.00")
    wait_until(lambda: User.objects.get(pk=researcher.pk).linearity == 2)
    elsewhere = open_page(researcher, address)
    expect(elsewhere.locator("#linearity-value")).to_have_text("2.00")
    elsewhere.get_by_role("button", name="Auto").click()
    sentence(elsewhere, 1, 2).dispatch_event("click")
    assert marked(elsewhere, "pinned")[0] == []


def test_the_layout_by_sentence_shows_gaps_and_additions(page):
    page.get_by_label("By sentence", exact=True).check()
    expect(page.locator("#rows [role=cell]")).to_contain_text(
        ["Here is", "1905", "Quantum", "dropped", "Today"]
    )
    expect(page.locator("#board")).to_be_hidden()


def test_the_diff_shows_words_taken_out_and_put_in_and_goes_away(page):
    page.get_by_label("Word diff").check()
    expect(sentence(page, 1, 3).locator("del")).to_have_text(["Nowadays", "purchase"])
    expect(sentence(page, 1, 3).locator("ins")).to_have_text(["Today", "buy"])
    page.get_by_label("Word diff").uncheck()
    expect(sentence(page, 1, 3)).to_have_text("Today tourists buy ice cream on the beach.")


def test_corrections_are_personal_outlast_the_method_and_can_be_reset(
    page, open_page, colleague, address
):
    page.get_by_label("Correct links").check()
    sentence(page, 1, 2).press("Enter")
    sentence(page, 0, 1).press("Enter")
    expect(page.locator(".changes p")).to_contain_text("3 reworded")
    assert flags(page, 1)[2] == ""
    page.keyboard.press("Escape")
    sentence(page, 0, 2).dispatch_event("click")
    sentence(page, 1, 3).dispatch_event("click")
    expect(page.get_by_role("button", name="Reset 2 corrections")).to_be_visible()

    page.reload()
    page.get_by_label("Linearity λ").fill("0")
    sentence(page, 1, 3).dispatch_event("click")
    assert marked(page, "pinned")[0] == []
    assert flags(open_page(colleague, address), 1)[2] == "added?"
    page.get_by_role("button", name="Reset").click()
    expect(sentence(page, 0, 2)).to_have_class("pinned")
