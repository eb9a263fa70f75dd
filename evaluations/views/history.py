"""Finding, renaming, sharing and deleting sessions."""

import re

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render

from evaluations import access, workbench
from evaluations.access import UserRequest
from evaluations.forms import SessionForm
from evaluations.generation import background
from evaluations.models import Output
from evaluations.rating import count_ratings

PAGE_SIZE = 25


def history(request: UserRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\x00", "").strip()[:200]
    sessions = (
        access.visible_sessions(request.user)
        .filter(study=None)
        .select_related("owner")
        .defer("text", "blocks")
    )
    for word in map(re.escape, query.split()):  # SQLite's LIKE knows the case of ASCII only.
        sessions = sessions.filter(Q(title__iregex=word) | Q(text__iregex=word))
    page = Paginator(sessions, PAGE_SIZE).get_page(request.GET.get("page"))
    tallies = (
        Output.objects.filter(session__in=[session.pk for session in page])
        .values("session")
        .annotate(total=Count("pk"), done=Count("pk", filter=Q(state=Output.State.DONE)))
    )
    by_session = {tally["session"]: tally for tally in tallies}
    rows = [(s, by_session.get(s.pk), access.owns(request.user, s)) for s in page]
    return render(request, "history/list.html", {"page": page, "rows": rows, "query": query})


def edit(request: UserRequest, pk: int) -> HttpResponse:
    session = access.session_to_change(request.user, pk)
    form = SessionForm(request.POST or None, instance=session)
    if not form.is_valid():
        return render(request, "history/edit.html", {"form": form, "subject": session})
    session.save(update_fields=["title", "is_shared"])
    if "language" in form.changed_data:
        workbench.set_language(session, form.cleaned_data["language"])
    background.wake(session.pk)
    return redirect(session)


def delete(request: UserRequest, pk: int) -> HttpResponse:
    session = access.session_to_change(request.user, pk)
    if request.method == "POST":
        workbench.delete_sessions([session.pk])
        background.wake()
        messages.success(request, f"Deleted “{session}”.")
        return redirect(session.study or "history")
    counts = count_ratings(session.outputs.all())
    return render(request, "history/delete.html", {"subject": session, **counts})
