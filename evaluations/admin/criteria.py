from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from evaluations.models import Criterion, Round


class CriterionForm(forms.ModelForm[Criterion]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.round = Round.objects.workbench()


@admin.register(Criterion)
class CriterionAdmin(admin.ModelAdmin[Criterion]):
    form = CriterionForm
    list_display = ("name", "minimum", "maximum", "step", "weight", "is_enabled")
    list_filter = ("is_enabled", "lower_is_better")
    search_fields = ("name", "guideline")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Criterion]:
        return Criterion.objects.of_workbench()

    def get_readonly_fields(self, request: HttpRequest, obj: Criterion | None = None) -> Any:
        return ("frozen", *Criterion.SCALE_FIELDS) if obj and obj.ratings.exists() else ()

    @admin.display(description="Scale")
    def frozen(self, criterion: Criterion) -> str:
        return "Frozen, because it has ratings. For another scale, add a new criterion."

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Name the criteria that cannot go, not the ratings, which are their raters' own."""
        rated = [
            f"{each} has ratings. Switch it off instead." for each in objs if each.ratings.exists()
        ]
        return ([], {}, set(), rated) if rated else super().get_deleted_objects(objs, request)
