"""What a rater does."""

import uuid
from typing import Any, cast

from axes.handlers.proxy import AxesProxyHandler
from axes.helpers import get_lockout_response
from django.conf import settings
from django.contrib.auth import login, user_login_failed
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from campaigns import access, answering, invitations
from campaigns.blinding import blind_text
from campaigns.forms import SkipForm
from campaigns.models import Assignment, Campaign
from evaluations.access import UserRequest
from evaluations.forms import AnswerForm, NoteForm, RatingForm
from evaluations.models import Note, Rating, User
from evaluations.models.ratings import Answer

LOCKED = 423
WRONG_LINK = {"username": "(invitation link)"}
MAX_SECONDS = 24 * 60 * 60


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Only the button logs in, so that a mail program's link preview does not."""
    rater = invitations.rater_for(token)
    # Only wrong links are held back: a class shares an address, and a good link cannot be guessed.
    if not rater and not AxesProxyHandler.is_allowed(request, WRONG_LINK):
        return cast(HttpResponse, get_lockout_response(request, credentials=WRONG_LINK))
    if not rater:
        user_login_failed.send(__name__, credentials=WRONG_LINK, request=request)
    if not rater or request.method != "POST":
        context = {"title": rater and rater.campaign.title}
        return render(request, "campaigns/join.html", context, status=200 if rater else 404)
    if isinstance(request.user, User):
        access.note_if_sighted(request.user, rater)
    login(request, rater.user, settings.PASSWORD_BACKEND)
    is_open = rater.campaign.state == Campaign.State.OPEN
    return redirect((is_open and rater.assignments.unfinished().first()) or "work")


@never_cache
def work(request: UserRequest) -> HttpResponse:
    parts = []
    for rater in request.user.campaign_parts.filter(is_revoked=False).select_related("campaign"):
        texts = [(each.get_absolute_url(), each.status) for each in rater.assignments.current()]
        left = [address for address, status in texts if status not in {"done", "skipped"}]
        parts.append(
            {
                "title": rater.campaign.title,
                "state": rater.campaign.state,
                "texts": texts,
                "left": left,
            }
        )
    return render(request, "campaigns/work.html", {"parts": parts})


@never_cache
def assignment(request: UserRequest, key: uuid.UUID) -> HttpResponse:
    assignment = access.own_assignment(request.user, key)
    campaign, own = assignment.rater.campaign, assignment.rater.assignments.current()
    if campaign.state != Campaign.State.OPEN or assignment.is_handed_on:
        return redirect("work")
    access.note_if_sighted(request.user, assignment.rater)
    keys = list(own.values_list("key", flat=True))
    place = keys.index(key)
    context = {
        "title": campaign.title,
        "guidelines": campaign.guidelines,
        "text": blind_text(assignment),
        "is_new": not (place or assignment.rated),
        "number": place + 1,
        "total": len(keys),
        "previous": keys[place - 1] if place else None,
        "next": next(iter(keys[place + 1 :]), None),
    }
    return render(request, "campaigns/rating.html", context)


@require_POST
def answer(request: UserRequest, key: uuid.UUID, slot: int, place: int) -> HttpResponse:
    seat = answering.seat_of(request.user, key)
    criterion = _nth(seat.scales, place)
    return _save(
        request, seat, slot, Rating, RatingForm(criterion, request.POST), criterion_id=criterion.pk
    )


@require_POST
def note(request: UserRequest, key: uuid.UUID, slot: int) -> HttpResponse:
    return _save(request, answering.seat_of(request.user, key), slot, Note, NoteForm(request.POST))


@require_POST
def skip(request: UserRequest, key: uuid.UUID) -> HttpResponse:
    assignment, form = access.assignment_to_answer(request.user, key), SkipForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": "Give a reason for skipping."}, status=400)
    if assignment.rater.is_revoked or assignment.rater.campaign.state == Campaign.State.CLOSED:
        return _locked()
    Assignment.objects.filter(pk=assignment.pk).update(skip_reason=form.cleaned_data["reason"])
    return JsonResponse({})


def _save(
    request: UserRequest,
    seat: answering.Seat,
    slot: int,
    model: type[Answer],
    form: AnswerForm,
    **key: int,
) -> HttpResponse:
    if not form.is_valid():
        return JsonResponse({"error": form.first_error}, status=400)
    seconds = request.POST.get("seconds", "")
    spent = min(int(seconds[:9]), MAX_SECONDS) if seconds.isdecimal() else 0
    key["output_id"] = _nth(seat.output_ids, slot)
    if saved := answering.record(seat, spent, model, **form.cleaned_data, **key):
        return JsonResponse(saved._asdict())
    return _locked()


def _locked() -> HttpResponse:
    return JsonResponse({"error": "The campaign is closed to you."}, status=LOCKED)


def _nth(items: list[Any], number: int) -> Any:
    if not 1 <= number <= len(items):
        raise Http404
    return items[number - 1]
