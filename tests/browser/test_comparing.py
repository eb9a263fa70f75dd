import random

import numpy as np
import pytest
from playwright.sync_api import expect

from alignment.linearity import link_by_linearity
from alignment.similarity import Similarity, Tier
from tests.browser.board import marked, sentence
from tests.factories import SIMPLE, finished_session

MOVED = "Today tourists buy ice cream on the beach. Fishermen built the harbour. Cats purr."


@pytest.fixture
def page(open_page, researcher):
    return open_page(researcher, finished_session(researcher, [SIMPLE, MOVED]).get_absolute_url())


def test_hovering_any_sentence_lights_its_counterparts_everywhere(page):
    sentence(page, 0, 0).hover(position={"x": 5, "y": 5})
    assert marked(page)[:2] == [[0], [0]]
    sentence(page, 1, 2).dispatch_event("pointerover")
    assert marked(page)[:2] == [[1], [1, 2]]
    page.get_by_role("heading", name="Source").hover()
    assert marked(page) == [[], [], []]


def test_the_keyboard_traces_and_pins(page):
    sentence(page, 0, 0).focus()
    page.keyboard.press("ArrowDown")
    assert marked(page)[:2] == [[1], [1, 2]]
    page.keyboard.press("ArrowRight")
    expect(sentence(page, 1, 1)).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowUp")
    assert marked(page, "pinned")[:2] == [[1], [1, 2]]
    page.keyboard.press("Escape")
    assert marked(page, "pinned") == [[], [], []]


def test_linearity_and_toggles_make_no_request(page):
    requests = []
    page.on("request", requests.append)
    sentence(page, 2, 0).dispatch_event("click")
    page.get_by_label("Linearity λ").fill("0")
    assert marked(page, "pinned")[:2] == [[2], [3]]
    page.get_by_label("Linearity λ").fill("2")
    assert marked(page, "pinned")[:2] == [[0], [0]]
    page.get_by_role("checkbox", name="model-0").uncheck()
    expect(page.locator("[data-output]:visible")).to_have_count(1)
    page.get_by_role("checkbox", name="A2").uncheck()
    expect(page.get_by_text("Every column is hidden")).to_be_visible()
    assert [each.url for each in requests if "icon" not in each.url] == []
    assert "linearity=2" in page.locator("[data-export]").first.get_attribute("href")


def test_the_alignment_toggle_shows_cosines_and_weak_links(page):
    def shown(index):
        return sentence(page, 2, index).evaluate("s => getComputedStyle(s, '::after').content")

    page.get_by_label("Linearity λ").fill("0")
    assert shown(0) == "none"
    page.get_by_label("Alignment").check()
    assert float(shown(0).strip('"')) > 0.8
    assert "weak" in shown(2)


def test_a_click_scrolls_counterparts_into_view_and_a_large_matrix_is_fetched(
    open_page, researcher
):
    lines = [f"Room {n} holds {n * 7} chairs." for n in range(130)]
    session = finished_session(researcher, ["\n\n".join(reversed(lines))], "\n\n".join(lines))
    page = open_page(researcher, session.get_absolute_url())
    sentence(page, 0, 0).dispatch_event("click")
    with page.expect_response("**/matrix/"):
        page.get_by_label("Linearity λ").fill("0")
    expect(page.locator("[data-output] .pinned")).to_have_text(lines[0])
    page.keyboard.press("Escape")
    sentence(page, 0, 1).click()
    expect(sentence(page, 1, 128)).to_be_in_viewport()


def test_the_browser_and_python_link_alike(page):
    chance = random.Random(1)
    cases = []
    for _ in range(300):
        shape = chance.randint(1, 9), chance.randint(1, 9)
        cells = chance.choices([-50, 0, 125, 250, 500, 731, 1000], k=shape[0] * shape[1])
        cases.append(
            [
                np.reshape(cells, shape).tolist(),
                chance.choice(list(Tier)),
                chance.randint(0, 40) / 20,
            ]
        )
    in_browser = page.evaluate(
        """async cases => {
            const { linkByLinearity } = await import("/static/js/linearity.js");
            return cases.map(each => linkByLinearity(...each));
        }""",
        cases,
    )
    in_python = [
        link_by_linearity(Similarity(tier, np.int16(m)), weight) for m, tier, weight in cases
    ]
    assert [[(i, j) for i, j, _ in links] for links in in_browser] == in_python


def test_the_figures_table_sorts(page):
    page.get_by_role("button", name="Figures").click()
    models = page.locator("#figures tbody td:nth-child(2)")
    page.locator("#figures").get_by_role("button", name="Words").click()
    expect(models).to_have_text(["model-1", "model-0"])
    page.locator("#figures").get_by_role("button", name="Words").click()
    expect(models).to_have_text(["model-0", "model-1"])


def test_markdown_is_shown_and_html_stays_text(open_page, researcher):
    attack = '<img src=x onerror="alert(1)"></section><script>alert(1)</script>'
    reply = f"1. **First** item\n2. [Second](javascript:alert(1))\n\n{attack}\n\nمرحبا بالعالم"
    session = finished_session(researcher, [reply], f"A text. {attack}")
    page = open_page(researcher, session.get_absolute_url())
    expect(page.locator("[data-output] ol li strong")).to_have_text("First")
    expect(page.locator(".text").last).to_contain_text(attack)
    assert page.locator("main :is(img, script), .text a").count() == 0
    expect(page.locator(".text p").last).to_have_css("direction", "rtl")
