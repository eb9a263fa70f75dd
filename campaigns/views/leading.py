"""What a campaign's lead does: launch it, watch it, and manage its raters."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, F, Q, Sum
from django.http import Http404, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from campaigns import access, assigning, invitations, launching
from campaigns.forms import CriteriaWordingFormSet, LaunchForm, NameForm, WordingForm
from campaigns.models import Assignment, Campaign, Rater
from evaluations.access import UserRequest, owns, study_to_change, visible_studies
from evaluations.generation import background

TEXTS_A_PAGE = 50
LINK_ACTIONS = {
    "revoke": invitations.revoke,
    "renew": invitations.renew,
    "anonymise": invitations.anonymise,
}


def campaigns(request: UserRequest) -> HttpResponse:
    user = request.user
    context = {
        "rows": [(each, owns(user, each.study)) for each in access.visible_campaigns(user)],
        "studies": [study for study in visible_studies(user) if owns(user, study)],
        "is_rating": user.campaign_parts.filter(is_revoked=False).exists(),
    }
    return render(request, "campaigns/list.html", context)


def launch(request: UserRequest, pk: int) -> HttpResponse:
    form = LaunchForm(study_to_change(request.user, pk), request.POST or None)
    if form.is_valid() and form.plan and "launch" in request.POST:
        data = form.cleaned_data
        launching.launch(form.instance, form.plan, data["raters"], list(data["criteria"]))
        background.wake()
        return redirect(form.instance)
    return render(request, "campaigns/launch.html", {"form": form, "study": form.instance.study})


@never_cache
def campaign(request: UserRequest, pk: int) -> HttpResponse:
    campaign = access.campaign_to_lead(request.user, pk)
    is_done = Q(assignments__rated__gte=F("assignments__to_rate"))
    current = Q(assignments__is_handed_on=False)
    raters = (
        campaign.raters.select_related("user")
        .order_by("pk")
        .annotate(
            texts=Count("assignments", filter=current),
            done=Count("assignments", filter=current & is_done),
            skipped=Count(
                "assignments", filter=current & ~Q(assignments__skip_reason="") & ~is_done
            ),
            seconds=Sum("assignments__seconds"),
        )
    )
    links = [
        (
            rater,
            invitations.has_link(rater)
            and request.build_absolute_uri(invitations.link_path(rater)),
        )
        for rater in raters
    ]
    counted = Assignment.objects.filter(rater__campaign=campaign).counted()
    sessions = campaign.study.sessions.filter(pk__in=counted.values("session")).order_by("position")
    page = Paginator(sessions.only("title", "text_id", "study"), TEXTS_A_PAGE).get_page(
        request.GET.get("page")
    )
    texts: dict[int, list[Assignment]] = {session.pk: [] for session in page}
    for assignment in counted.filter(session__in=texts).select_related("rater").order_by("rater"):
        texts[assignment.session_id].append(assignment)
    context = {
        "campaign": campaign,
        "links": links,
        "is_loopback": split_domain_port(request.get_host())[0] in settings.LOOPBACK_HOSTS,
        "page": page,
        "texts": [(s, texts[s.pk]) for s in page],
    }
    return render(request, "campaigns/page.html", context)


def wording(request: UserRequest, pk: int) -> HttpResponse:
    campaign = access.campaign_to_lead(request.user, pk)
    form = WordingForm(request.POST or None, instance=campaign)
    criteria = CriteriaWordingFormSet(request.POST or None, queryset=campaign.round.criteria.all())
    if form.is_valid() and criteria.is_valid():
        form.save()
        criteria.save()
        return redirect(campaign)
    return render(
        request,
        "campaigns/wording.html",
        {"campaign": campaign, "form": form, "criteria": criteria},
    )


@require_POST
def set_state(request: UserRequest, pk: int) -> HttpResponse:
    campaign = access.campaign_to_lead(request.user, pk)
    if request.POST.get("state") in Campaign.State.values:
        campaign.state = request.POST["state"]
        campaign.save(update_fields=["state"])
    return redirect(campaign)


@require_POST
def add_rater(request: UserRequest, pk: int) -> HttpResponse:
    campaign, form = access.campaign_to_lead(request.user, pk), NameForm(request.POST)
    name = form.cleaned_data["name"] if form.is_valid() else ""
    if not name or campaign.raters.filter(Q(name=name) | Q(user__username=name)).exists():
        messages.error(request, "Give a name that no other rater here has.")
    else:
        texts = assigning.add_rater(campaign, name).assignments.counted().count()
        background.wake()
        messages.success(request, f"Texts that {name} takes over, not yet started: {texts}.")
    return redirect(campaign)


@require_POST
def change_rater(request: UserRequest, pk: int, rater_id: int, action: str) -> HttpResponse:
    campaign = access.campaign_to_lead(request.user, pk)
    rater = get_object_or_404(campaign.raters, pk=rater_id)
    if action in {"exclude", "include"}:
        excluded = campaign.round.excluded_raters
        (excluded.add if action == "exclude" else excluded.remove)(rater.user)
        return redirect("campaign_report", pk)
    if action == "hand-on":
        _hand_on(request, rater)
    elif action in LINK_ACTIONS:
        LINK_ACTIONS[action](rater)
    else:
        raise Http404
    return redirect(campaign)


def _hand_on(request: UserRequest, rater: Rater) -> None:
    takers, stayed = assigning.hand_on(rater)
    if takers:
        shares = ", ".join(f"{count} to {taker}" for taker, count in takers.items())
        messages.success(request, f"Texts handed on: {shares}. Tell those who had finished.")
    if stayed:
        messages.warning(
            request,
            f"Texts that stay, because every other rater has them too: {stayed}. "
            "Add a rater, and hand them on again.",
        )
    if not (takers or stayed):
        messages.success(request, f"{rater} has no text left to hand on.")
