from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm
from django.core.exceptions import ValidationError

from alignment.linearity import MAX_LINEARITY
from evaluations import workbench
from evaluations.models import Criterion, EvaluationSession, LanguageModel, Prompt, System, User
from evaluations.models.ratings import MAX_NOTE_CHARACTERS
from evaluations.models.sessions import LANGUAGE_CHOICES


class SetupForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ("username",)


class SystemsForm(forms.Form):
    prompts = forms.ModelMultipleChoiceField(
        Prompt.objects.filter(is_enabled=True),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Pick at least one prompt."},
    )
    models = forms.ModelMultipleChoiceField(
        LanguageModel.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Pick at least one model."},
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["models"].queryset = LanguageModel.objects.available()  # type: ignore[attr-defined]

    @staticmethod
    def picked_in(session: EvaluationSession) -> dict[str, Any]:
        return {
            "prompts": list(session.outputs.values_list("system__prompt", flat=True)),
            "models": list(session.outputs.values_list("system__language_model", flat=True)),
        }

    def clean(self) -> None:
        picked = self.cleaned_data
        workbench.check_output_count(len(picked.get("prompts", [])) * len(picked.get("models", [])))

    def systems(self) -> list[System]:
        return workbench.systems_for(self.cleaned_data["prompts"], self.cleaned_data["models"])


class TextForm(forms.Form):
    text = forms.CharField(
        widget=forms.Textarea({"dir": "auto", "rows": 18}),
        error_messages={"required": "Paste a text, or use the sample."},
    )
    language = forms.ChoiceField(choices=[("", "Detect"), *LANGUAGE_CHOICES], required=False)

    def clean(self) -> None:
        if "text" in self.cleaned_data:
            try:
                language = self.cleaned_data.get("language", "")
                self.session = workbench.build_session(self.cleaned_data["text"], language)
            except ValidationError as error:
                self.add_error("text", error)
        super().clean()

    def start(self, owner: User, systems: list[System]) -> bool:
        """Store the session with its pending outputs, or keep the refusal as the form's error."""
        self.session.owner = owner
        try:
            workbench.run_systems(self.session, systems)
        except ValidationError as error:
            self.add_error(None, error)
        return not self.errors


class RunForm(TextForm, SystemsForm):
    pass


class SessionForm(forms.ModelForm[EvaluationSession]):
    class Meta:
        model = EvaluationSession
        fields = ("title", "language", "is_shared")
        labels = {"is_shared": "Share with the lab"}  # noqa: RUF012
        help_texts = {  # noqa: RUF012
            "language": "It decides the readability formulas.",
            "is_shared": "Every researcher can then read, rate and export it. Only you change it.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.study_id:  # shared with its study, or not at all
            del self.fields["is_shared"]


class PastedOutputForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="The column's heading, such as “My version”.")
    text = forms.CharField(widget=forms.Textarea({"dir": "auto", "rows": 14}))

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"].replace("\r\n", "\n")
        workbench.read_version(text, "en")
        return text


class LinearityForm(forms.Form):
    linearity = forms.FloatField(min_value=0, max_value=MAX_LINEARITY, required=False)


class AnswerForm(forms.Form):
    # The largest whole number that JavaScript holds exactly.
    revision = forms.IntegerField(min_value=1, max_value=2**53 - 1)

    @property
    def first_error(self) -> str:
        return str(next(iter(self.errors.values()))[0])


class NoteForm(AnswerForm):
    value = forms.CharField(max_length=MAX_NOTE_CHARACTERS, required=False, strip=False)


class RatingForm(AnswerForm):
    value = forms.FloatField(required=False)

    def __init__(self, criterion: Criterion, *args: Any) -> None:
        super().__init__(*args)
        self.criterion = criterion

    def clean_value(self) -> float | None:
        value: float | None = self.cleaned_data["value"]
        if value is not None and not self.criterion.accepts(value):
            raise ValidationError(f"{value:g} is not on the scale.")
        return value


class CorrectionForm(forms.Form):
    source = forms.IntegerField(min_value=0)
    output = forms.IntegerField(min_value=0)
    is_linked = forms.BooleanField(required=False)
