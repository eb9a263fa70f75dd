"""Files into a study: upload, a preview of how they were read, and the import."""

import uuid
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_list_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from evaluations import access
from evaluations.access import UserRequest
from evaluations.exchange.corpus import read_corpus
from evaluations.exchange.documents import read_document
from evaluations.exchange.files import BadFile, File
from evaluations.exchange.mapping import guess_roles
from evaluations.exchange.restoring import read_export, restore
from evaluations.exchange.tables import are_plain, is_line_parallel, read_table
from evaluations.generation import background
from evaluations.models import Study, Upload
from evaluations.studies.filling import add_texts
from evaluations.studies.forms import MappingForm, read_uploads

PREVIEW_ROWS = 4
KEPT_FOR = timedelta(days=1)


def upload(request: UserRequest, pk: int | None = None) -> HttpResponse:
    access.require_lab(request.user)
    study = None if pk is None else access.study_to_change(request.user, pk)
    error = ""
    if request.method == "POST":
        try:
            files, batch = read_uploads(request.FILES.getlist("files")), uuid.uuid4()
        except ValidationError as refusal:
            error = refusal.messages[0]
        else:
            Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
            for file in files:
                request.user.uploads.create(
                    batch=batch, study=study, name=file.name, data=file.data
                )
            return redirect("preview", batch)
    return render(request, "studies/upload.html", {"study": study, "error": error})


def preview(request: UserRequest, batch: uuid.UUID) -> HttpResponse:
    access.require_lab(request.user)
    stored = request.user.uploads.filter(batch=batch)
    uploads = get_list_or_404(stored.order_by("pk"))
    files = [File(each.name, bytes(each.data)) for each in uploads]
    title = (
        request.POST.get("title", "").replace("\x00", "").strip()[:200]
        or PurePath(files[0].name).stem[:200]
    )
    study = uploads[0].study or Study(owner=request.user, title=title)
    context: dict[str, Any] = {"study": study, "is_new": not study.pk}
    try:
        if _read_and_import(request, files, study, context):
            stored.delete()
            background.wake()
            return redirect(study)
    except BadFile as error:
        context["error"] = error
    return render(request, "studies/preview.html", context)


def _read_and_import(
    request: UserRequest, files: list[File], study: Study, context: dict[str, Any]
) -> bool:
    """Fills the context as far as the files can be read, and imports them once confirmed."""
    is_confirmed = "confirm" in request.POST
    if export := read_export(files[0]):
        if study.pk or files[1:]:
            raise BadFile(files[0].name, "a MuTSE export makes a new study, by itself")
        context |= {"is_export": True, "texts": len(export["sessions"])}
        if is_confirmed:
            restore(files[0].name, export, study)
        return is_confirmed
    by_line = request.GET["lines"] == "yes" if "lines" in request.GET else is_line_parallel(files)
    context |= {"are_plain": are_plain(files), "by_line": by_line}
    table = read_table(files, by_line=by_line and are_plain(files))
    form = MappingForm(request.POST or None, guess_roles(table))
    rows = [
        [row.cells.get(column, "") for column in table.columns] for row in table.rows[:PREVIEW_ROWS]
    ]
    context |= {"form": form, "table": table, "rows": rows}
    texts = read_corpus(table, form.roles)
    context |= {
        "texts": len(texts),
        "outputs": sum(len(text.outputs) for text in texts),
        "systems": list(dict.fromkeys(name for text in texts for name in text.outputs)),
        "with_references": sum(bool(text.references) for text in texts),
    }
    if is_confirmed:
        add_texts(study, texts)
    return is_confirmed


@require_POST
def document_text(request: UserRequest) -> HttpResponse:
    """For pages that take one text: the document goes into the text box, to be checked there."""
    access.require_lab(request.user)
    try:
        return JsonResponse(
            {"text": "\n\n".join(map(read_document, read_uploads(request.FILES.getlist("files"))))}
        )
    except ValidationError as error:
        return JsonResponse({"error": error.messages[0]}, status=400)
    except BadFile as error:
        return JsonResponse({"error": str(error)}, status=400)
