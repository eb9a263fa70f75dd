import pytest
from playwright.sync_api import expect

from evaluations.models import Note, Rating
from tests.factories import finished_session, make_criterion
from tests.processes import wait_until


@pytest.fixture
def address(researcher):
    return finished_session(researcher).get_absolute_url()


def test_one_click_adds_the_usual_criteria_and_they_start_unset(open_page, researcher, address):
    page = open_page(researcher, address)
    page.get_by_role("button", name="Rate meaning").click()
    expect(page.locator(".scale")).to_have_count(3)
    expect(page.locator(".scale :checked")).to_have_count(0)
    expect(page.locator(".overall")).to_have_text("Not rated")


def test_ratings_and_notes_are_saved_and_cleared(open_page, researcher, address):
    make_criterion(weight=3)
    make_criterion("Quality", minimum=0, maximum=100)
    page = open_page(researcher, address)
    overall, slider = page.locator(".overall"), page.get_by_role("slider", name="Quality")
    expect(slider).to_have_attribute("aria-valuetext", "unset")
    slider.click()
    expect(overall).to_have_text("50% (1 of 2)")
    slider.press("Home")
    page.get_by_role("radio", name="5").check()
    expect(overall).to_have_text("75%")
    page.get_by_role("button", name="Clear Meaning").click()
    page.get_by_label("Note").fill("Reads well.")
    wait_until(lambda: page.locator(".save-state").inner_text() == "Saved")
    page.reload()
    expect(overall).to_have_text("0% (1 of 2)")
    expect(slider).to_have_attribute("aria-valuetext", "0")
    assert Note.objects.get().value == page.get_by_label("Note").input_value() == "Reads well."


def test_a_failed_save_shows_outlives_a_reload_and_is_retried(open_page, researcher, address):
    make_criterion()
    page = open_page(researcher, address)
    page.route("**/ratings/*/", lambda route: route.abort())
    page.get_by_role("radio", name="2").check()
    page.get_by_role("radio", name="4").check()
    expect(page.locator(".save-state")).to_have_text("Not saved")
    page.reload()
    expect(page.get_by_role("radio", name="4")).to_be_checked()
    expect(page.locator("#unsaved")).to_contain_text("1 change is not saved")
    assert not Rating.objects.exists()
    page.unroute("**/ratings/*/")
    expect(page.locator(".save-state")).to_have_text("Saved")
    assert Rating.objects.get().value == 4


def test_a_save_after_the_login_has_ended_is_not_called_saved(open_page, researcher, address):
    make_criterion()
    page = open_page(researcher, address)
    page.context.clear_cookies(name="mutse_session")
    page.get_by_role("radio", name="2").check()
    expect(page.locator("#unsaved")).to_contain_text("log in")
    expect(page.locator(".save-state")).to_have_text("Not saved")
