from django.db import models

from evaluations.models.outputs import Output
from evaluations.models.users import User


class Correction(models.Model):
    """One person's word on one pair of sentences. It outranks every method."""

    output = models.ForeignKey(Output, models.CASCADE, related_name="corrections")
    user = models.ForeignKey(User, models.PROTECT, related_name="corrections")
    source_index = models.PositiveIntegerField()
    output_index = models.PositiveIntegerField()
    is_linked = models.BooleanField()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["output", "user", "source_index", "output_index"], name="one_correction"
            ),
        )

    def __str__(self) -> str:
        return f"{self.source_index} {'→' if self.is_linked else '↛'} {self.output_index}"
