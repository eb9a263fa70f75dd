import re

import pytest
from playwright.sync_api import expect

from campaigns.invitations import link_path
from campaigns.models import Assignment, Campaign
from evaluations.models import Note, Output, Rating, System
from tests.campaigns.factories import make_campaign, rate_all
from tests.factories import analyse_all, make_criterion, make_study
from tests.processes import wait_until


@pytest.fixture
def join(open_page):
    def start(link, watch=None, **options):
        page = open_page(None, "/healthz", **options)
        if watch:
            page.on("response", watch)
        page.goto(link)
        page.get_by_role("button", name="Start rating").click()
        expect(page.locator(".scale.current")).to_be_visible()
        return page

    return start


def test_three_raters_at_once_go_from_invitation_to_report(open_page, join, researcher):
    study = make_study(researcher, 6)
    lead = open_page(researcher, f"/studies/{study.pk}/campaign/")
    lead.get_by_role("button", name="Add meaning").click()
    expect(lead.get_by_label("Fluency")).to_be_checked()
    lead.get_by_label("Raters", exact=True).fill("Ada\nBen\nCy")
    expect(lead.locator("#loads tbody tr").first).to_have_text(re.compile(r"Ada\s*6\s*36"))
    lead.get_by_role("button", name="Launch").click()
    raters = [
        join(lead.get_by_label(f"Link for {name}").input_value()) for name in ["Ada", "Ben", "Cy"]
    ]
    for number in range(1, 7):
        for page in raters:
            expect(page.get_by_role("heading", level=1)).to_have_text(f"Text {number} of 6")
            for text in page.locator("[data-links] .text").all_inner_texts():
                page.keyboard.type("555" if "Local fishermen" in text else "232")
            page.keyboard.press("n")
    for page in raters:
        expect(page.get_by_text("You have finished")).to_be_visible()
    expect(lead.get_by_text("6 of 6 texts done")).to_have_count(3)
    lead.get_by_role("link", name="Report").click()
    expect(lead.locator("#verdict")).to_have_text("a is ahead of b.")
    expect(lead.locator("tfoot td").first).to_contain_text("1.00")


def test_nothing_sent_to_a_rater_names_a_system_or_holds_a_figure(join, researcher):
    study = make_study(researcher, 2, ["MARKER-one", "MARKER-two"])
    study.title = "MARKER study"
    study.save()
    System.objects.update(
        prompt_name="MARKER", instruction="MARKER", model_id="MARKER", provider_name="MARKER"
    )
    Output.objects.update(raw_reply="MARKER", reasoning="MARKER", served_model="MARKER")
    campaign = make_campaign(study, ["MARKER-Ada", "MARKER-Ben"], checks=1)
    analyse_all()
    ada, ben = campaign.raters.all()
    rate_all(ben, lambda *_: 5)
    Note.objects.create(
        round=campaign.round,
        rater=ben.user,
        output=Output.objects.first(),
        value="MARKER",
        revision=1,
    )
    received = []
    page = join(link_path(ada), watch=lambda response: received.append(response.url))
    assert page.locator(".scale :checked, .badges, [data-flags], [data-cosine]").count() == 0
    page.locator("[data-links] [data-sentence]").first.focus()
    assert page.locator(".lit").count() >= 1
    with page.expect_response(re.compile(r"/1/1/$")) as saved:
        page.keyboard.press("3")
    assert saved.value.json().keys() == {"value", "revision"}
    addresses = {
        *received,
        "/",
        "/rate/",
        "/studies/",
        "/settings/",
        f"/campaigns/{campaign.pk}/report/long.csv",
    }
    for response in map(page.request.get, addresses):
        assert "MARKER" not in response.text() + str(response.headers) + response.url
    assert not re.search(r"/outputs/|/sessions/|output-\d", page.content())


@pytest.mark.parametrize("size", [(1280, 720), (768, 1024), (390, 780)])
def test_source_output_and_scales_stay_in_view_and_next_goes_to_a_gap(join, researcher, size):
    campaign = make_campaign(make_study(researcher, 2, "abcdefghijkl"), ["Ada"])
    page = join(
        link_path(campaign.raters.get()), viewport=dict(zip(["width", "height"], size, strict=True))
    )
    page.keyboard.type("3333333333")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("3n")
    expect(page.locator("#guide")).to_contain_text("Output 11 has no rating for Meaning")
    column = page.get_by_role("region", name="Output 11")
    for part in [
        page.locator("#guide"),
        page.locator(".source .text"),
        column.locator(".text"),
        column.locator(".scale.current"),
    ]:
        expect(part).to_be_in_viewport(ratio=0.95)
    source, output = page.locator(".source").bounding_box(), column.bounding_box()
    assert output["x"] >= source["width"] - 2 or output["y"] >= source["y"] + source["height"] - 2
    page.keyboard.press("g")
    expect(page.get_by_role("dialog", name="Guidelines")).to_be_visible()
    page.keyboard.type("gs")
    page.keyboard.type("Too long\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Text 2 of 2")
    wait_until(Assignment.objects.filter(skip_reason="Too long").exists)
    assert set(Rating.objects.values_list("value", flat=True)) == {None}


def test_answers_given_offline_arrive_later_and_never_undo_newer_ones(join, researcher):
    make_criterion(minimum=0, maximum=100)
    link = link_path(make_campaign(make_study(researcher, 1), ["Ada"]).raters.get())
    laptop, tablet = join(link), join(link)
    laptop.context.set_offline(True)
    laptop.keyboard.type("75\n7\ncOdd.")
    expect(laptop.locator("#unsaved")).to_contain_text("3 changes are not saved")
    tablet.keyboard.type("100")
    wait_until(Rating.objects.exists)
    laptop.context.set_offline(False)
    expect(laptop.locator("#unsaved")).to_be_hidden()
    expect(laptop.locator(".reading")).to_have_text(["100", "7"])
    assert sorted(Rating.objects.values_list("value", flat=True)) == [7, 100]
    assert Note.objects.get().value == "Odd."


def test_guidelines_come_first_and_a_skip_made_offline_arrives(join, researcher):
    campaign = make_campaign(make_study(researcher, 2), ["Ada"], guidelines="Be fair.")
    page = join(link_path(campaign.raters.get()))
    expect(page.get_by_text("Be fair.")).to_be_visible()
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    page.keyboard.type("gsToo long\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Text 2 of 2")
    page.context.set_offline(False)
    wait_until(Assignment.objects.filter(skip_reason="Too long").exists)


def test_an_answer_that_waits_for_a_closed_campaign_does_not_hold_the_rater(join, researcher):
    campaign = make_campaign(make_study(researcher, 1), ["Ada"])
    page = join(link_path(campaign.raters.get()))
    Campaign.objects.update(state="closed")
    page.keyboard.type("33n")
    expect(page.get_by_text("This campaign is closed")).to_be_visible()
    Campaign.objects.update(state="open")
    wait_until(lambda: Rating.objects.count() == 2)
