from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

from evaluations.exchange.files import MAX_BYTES, BadFile, File, check_size
from evaluations.exchange.roles import Role
from evaluations.forms import SystemsForm
from evaluations.models import Study

MAX_UPLOAD_BYTES = 4 * MAX_BYTES
ROLE_CHOICES = [
    (Role.IGNORED, "Leave out"),
    (Role.SOURCE, "Source text"),
    (Role.ID, "Text id"),
    (Role.LANGUAGE, "Language"),
    (Role.LEVEL, "Target level"),
    (Role.REFERENCE, "Reference"),
    (Role.OUTPUT, "Output"),
    (Role.SYSTEM, "System name"),
]


def read_uploads(uploads: list["UploadedFile[Any]"]) -> list[File]:
    if not uploads:
        raise ValidationError("Choose a file.")
    if sum(upload.size or 0 for upload in uploads) > MAX_UPLOAD_BYTES:
        raise ValidationError(
            f"Together the files pass {MAX_UPLOAD_BYTES // 10**6} MB. Add them in parts."
        )
    try:
        for upload in uploads:
            check_size(str(upload.name), upload.size or 0)
    except BadFile as error:
        raise ValidationError(str(error)) from None
    return [File(str(upload.name), upload.read()) for upload in uploads]


class MappingForm(forms.Form):
    """A role for each column of a previewed table."""

    def __init__(self, data: Any, guesses: Mapping[str, Role]) -> None:
        super().__init__(data)
        self.columns = list(guesses)
        for index, (column, role) in enumerate(guesses.items()):
            initial = role if role in dict(ROLE_CHOICES) else Role.IGNORED
            field = forms.ChoiceField(label=column, choices=ROLE_CHOICES, initial=initial)
            self.fields[f"role-{index}"] = field

    @property
    def roles(self) -> dict[str, Role]:
        chosen = self.cleaned_data if self.is_valid() else {}
        return {
            column: Role(chosen.get(name, field.initial))
            for column, (name, field) in zip(self.columns, self.fields.items(), strict=True)
        }


class StudyForm(forms.ModelForm[Study]):
    class Meta:
        model = Study
        fields = ("title", "is_shared")
        labels = {"is_shared": "Share with the lab"}  # noqa: RUF012


class StudySystemsForm(SystemsForm):
    """A study may have only imported systems, or only new texts to run."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.required = False
