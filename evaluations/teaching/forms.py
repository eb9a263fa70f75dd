from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from evaluations.forms import TextForm
from evaluations.metrics.level.obstacles import USUAL_TARGET
from evaluations.models import Handout
from evaluations.teaching import drafts, handouts
from evaluations.teaching.questions import unclear_lines

READERS = {
    "A1": "beginner",
    "A2": "elementary",
    "B1": "intermediate",
    "B2": "upper intermediate",
    "C1": "advanced",
    "C2": "proficient",
}


class AdaptForm(TextForm):
    level = forms.ChoiceField(widget=forms.RadioSelect, initial=USUAL_TARGET)
    keep_words = forms.CharField(
        label="Words to keep",
        max_length=1_000,
        required=False,
        help_text="Optional. Put commas between them.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.models = drafts.default_models()
        levels = [(level, f"{level}, {READERS[level]}") for level in drafts.offered_levels()]
        self.fields["level"].choices = levels  # type: ignore[attr-defined]

    def clean(self) -> None:
        super().clean()
        if not self.models:
            raise ValidationError(
                "No model is set up for this page. Tick “for Adapt” on one in Settings."
            )


class HandoutForm(forms.ModelForm[Handout]):
    glossary = forms.CharField(
        widget=forms.Textarea({"rows": 8, "dir": "auto"}),
        required=False,
        max_length=20_000,
        help_text="One a line, as “word: meaning”. A model drafted the meanings, so check them.",
    )
    questions = forms.CharField(
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
        required=False,
        max_length=20_000,
        help_text="Optional. Lines of “Q: …” and “A: …”. The answers go on a page of their own.",
    )

    class Meta:
        model = Handout
        fields = ("title", "credit", "glossary", "questions", "with_original")

    def __init__(self, data: Any, handout: Handout, *, is_final: bool) -> None:
        self.is_final = is_final
        texts = {
            "glossary": handouts.glossary_text(handout),
            "questions": handouts.questions_text(handout),
        }
        super().__init__(data, instance=handout, initial=texts)
        handout.awaits_questions = False  # Once saved, the drafted ones are the teacher's own.

    def clean_questions(self) -> str:
        text: str = self.cleaned_data["questions"]
        if self.is_final and (line := next(unclear_lines(text), None)):
            raise ValidationError(
                f"Is “{line}” a question or an answer? Start a question with “Q:”, "
                "and its answer, on the next line, with “A:”."
            )
        return text
