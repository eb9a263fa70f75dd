from django.db import models

from evaluations.models.outputs import Output


class Handout(models.Model):
    """What a teacher puts around one draft."""

    output = models.OneToOneField(Output, models.CASCADE, primary_key=True, related_name="handout")
    title = models.CharField(max_length=200)
    credit = models.CharField("source credit", max_length=500, blank=True)
    # None until the teacher has saved it; until then the model's draft stands in.
    glossary = models.TextField(null=True, blank=True)  # noqa: DJ001
    questions = models.TextField(blank=True)
    awaits_questions = models.BooleanField(default=False)
    with_original = models.BooleanField("Put the original beside the text", default=False)

    def __str__(self) -> str:
        return self.title
