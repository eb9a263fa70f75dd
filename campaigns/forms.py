from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from campaigns import launching
from campaigns.models import Campaign
from evaluations.models import Criterion, Output, Study, System

MAX_RATERS = 200
MAX_ASSIGNMENTS = 100_000
SETTINGS = ("raters_per_text", "checks", "repeats", "shows_aids", "seed")


class WordingForm(forms.ModelForm[Campaign]):
    class Meta:
        model = Campaign
        fields = ("title", "guidelines")
        widgets = {"guidelines": forms.Textarea({"rows": 5})}  # noqa: RUF012


class DistinctNames(forms.BaseModelFormSet):  # type: ignore[type-arg]
    def clean(self) -> None:
        if any(self.errors):
            return
        if len({form.instance.name for form in self.forms}) < len(self.forms):
            raise ValidationError("Two criteria have the same name.")


CriteriaWordingFormSet = forms.modelformset_factory(
    Criterion,
    formset=DistinctNames,
    fields=["name", "guideline", "labels"],
    widgets={name: forms.Textarea({"rows": 2}) for name in ["guideline", "labels"]},
    extra=0,
    edit_only=True,
)


class LaunchForm(WordingForm):
    systems = forms.ModelMultipleChoiceField(
        System.objects.none(), widget=forms.CheckboxSelectMultiple
    )
    criteria = forms.ModelMultipleChoiceField(
        Criterion.objects.of_workbench().in_use(),
        widget=forms.CheckboxSelectMultiple,
        help_text="Their scales and weights are frozen at the launch.",
    )
    raters = forms.CharField(
        widget=forms.Textarea({"rows": 4}),
        help_text="One name a line; each gets a personal link. A user name enrols that account.",
    )
    raters_per_text = forms.IntegerField(min_value=1, max_value=MAX_RATERS, initial=3)
    practice = forms.IntegerField(
        label="Practice texts",
        min_value=0,
        max_value=20,
        initial=0,
        help_text="Rated first by all, and left out of the results.",
    )
    checks = forms.IntegerField(
        label="Attention checks",
        min_value=0,
        max_value=50,
        initial=0,
        help_text="For each rater: an extra output with its words scrambled.",
    )
    repeats = forms.IntegerField(
        label="Repeats",
        min_value=0,
        max_value=50,
        initial=0,
        help_text="For each rater: texts shown again at the end.",
    )
    shows_aids = forms.BooleanField(
        label="Show raters the readability figures and flags", required=False
    )

    # Sent back with every preview, so that the loads shown are the loads launched.
    seed = forms.CharField(widget=forms.HiddenInput, max_length=32, required=False)

    field_order = ("title", "systems", "criteria", "guidelines", "raters")

    class Meta(WordingForm.Meta):
        fields = ("title", "guidelines", *SETTINGS)  # type: ignore[assignment]

    def __init__(self, study: Study, data: Any) -> None:
        names = study.named_systems()
        initial = {
            "title": "Rating simplified texts",
            "systems": list(names),
            "criteria": Criterion.objects.of_workbench(),
        }
        super().__init__(data, instance=Campaign(study=study), initial=initial)
        field: Any = self.fields["systems"]
        field.queryset, field.label_from_instance = study.systems.order_by("pk"), names.get
        self.plan: launching.Plan | None = None

    def clean_raters(self) -> list[str]:
        names = [
            " ".join(line.split())
            for line in self.cleaned_data["raters"].splitlines()
            if line.strip()
        ]
        if len(set(names)) < len(names):
            raise ValidationError("A name is there twice.")
        if len(names) > MAX_RATERS or max(map(len, names)) > 100:
            raise ValidationError(f"Give {MAX_RATERS} names at most, one a line.")
        return names

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        data, campaign = self.cleaned_data, self.instance
        raters, per_text = len(data["raters"]), data["raters_per_text"]
        outputs = launching.rateable_outputs(campaign.study, data["systems"])
        unfinished = Output.objects.of_study(campaign.study).unfinished()
        if waiting := unfinished.filter(system__in=data["systems"]).count():
            raise ValidationError(
                f"Outputs still to be written: {waiting:,}. They would never be rated, "
                "so let the study finish, or cancel them."
            )
        if per_text > raters:
            raise ValidationError(f"{per_text} raters for each text need {per_text} names or more.")
        if len(outputs) <= data["practice"]:
            raise ValidationError(
                f"{len(outputs)} texts have a finished output, which leaves none to rate."
            )
        if len(outputs) * per_text > MAX_ASSIGNMENTS:
            raise ValidationError(
                f"Texts × raters per text may come to {MAX_ASSIGNMENTS:,} at most."
            )
        seed = data["seed"] = data["seed"] or campaign.seed
        self.plan = launching.plan(outputs, raters, per_text, data["practice"], seed)

    def loads(self) -> list[tuple[str, int, int]]:
        """Each rater's name, texts and ratings, with practice, checks and repeats."""
        if not self.plan:
            return []
        data, rows = self.cleaned_data, []
        for name, share in zip(data["raters"], self.plan.shares, strict=True):
            texts = [*self.plan.practice, *share, *share[: data["repeats"]]]
            outputs = sum(len(self.plan.outputs[pk]) for pk in texts) + min(
                data["checks"], len(share)
            )
            rows.append((name, len(texts), outputs * len(data["criteria"])))
        return rows


class NameForm(forms.Form):
    name = forms.CharField(max_length=100)


class SkipForm(forms.Form):
    reason = forms.CharField(max_length=500)
