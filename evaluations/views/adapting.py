"""Adapt a text: one recommended draft, and new versions of it."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from evaluations import access, workbench
from evaluations.access import UserRequest
from evaluations.columns import columns_for, source_context
from evaluations.generation import background
from evaluations.models import Output
from evaluations.presets import SAMPLE_TEXT
from evaluations.teaching import drafts
from evaluations.teaching.forms import AdaptForm


def adapt(request: UserRequest) -> HttpResponse:
    access.require_lab(request.user)
    form = AdaptForm(request.POST or None)
    if form.is_valid():
        session, level = form.session, form.cleaned_data["level"]
        session.level, session.keep_words = level, form.cleaned_data["keep_words"]
        session.is_adaptation = True
        if form.start(
            request.user, workbench.systems_for(drafts.default_prompts(level), form.models)
        ):
            background.wake()
            return redirect("drafts", session.pk)
    providers = list(dict.fromkeys(model.provider for model in form.models))
    return render(
        request,
        "teaching/adapt.html",
        {"form": form, "providers": providers, "sample": SAMPLE_TEXT},
    )


@never_cache
def show_draft(request: UserRequest, pk: int, output: int | None = None) -> HttpResponse:
    """The one asked for, or else the recommended one. Polled while that is not ready."""
    session = access.session_to_change(request.user, pk)
    outputs = list(session.outputs.shown().select_related("analysis"))
    ready = drafts.best_first(
        [each for each in outputs if each.is_done and hasattr(each, "analysis")]
    )
    wanted = [each for each in outputs if output in {None, each.pk}]
    if output is not None and not wanted:
        raise Http404
    busy = [each for each in wanted if each.is_unfinished or each.needs_analysis]
    shown = next((each for each in ready if each in wanted), None)
    context = {
        "session": session,
        "has_ready": bool(ready),
        "total": len(wanted),
        "finished": len(wanted) - len(busy),
    }
    if busy:
        return render(request, "teaching/waiting.html", context | background.progress_of(busy))
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    if not shown:
        return render(request, "teaching/failed.html", context | {"outputs": wanted})
    context |= _draft_context(request, shown) | source_context(session)
    best = ready[0] if drafts.is_usable(ready[0]) else None
    context |= {"best": best, "is_best": shown == best}
    if "edit" in request.GET:
        context |= {"is_editing": True, "editable": drafts.without_chatter(shown)}
    return render(
        request,
        "teaching/draft.html",
        context | {"drafts": [each for each in outputs if each in ready]},
    )


@require_POST
def refine(request: UserRequest, pk: int) -> HttpResponse:
    draft = access.draft_to_change(request.user, pk)
    try:
        draft = drafts.refine(draft)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    background.wake(draft.session_id)
    return redirect("draft", draft.session_id, draft.pk)


@require_POST
def edit(request: UserRequest) -> HttpResponse:
    pk = request.POST.get("draft", "")
    draft = access.draft_to_change(request.user, int(pk) if pk.isdecimal() else 0)
    try:
        edited = drafts.save_edit(draft, request.POST.get("text", "").replace("\x00", ""))
    except ValidationError as error:
        return render(
            request, "teaching/edit_state.html", {"error": error.messages[0], "draft": draft}
        )
    background.wake(edited.session_id)
    return render(request, "teaching/edited.html", _draft_context(request, edited))


def _draft_context(request: UserRequest, draft: Output) -> dict[str, object]:
    [column] = columns_for(request.user, draft.session, only=[draft.pk])
    verdict, is_usable = drafts.verdict(column.linked.metrics), drafts.is_usable(draft)
    return {"draft": draft, "column": column, "verdict": verdict, "is_usable": is_usable}
