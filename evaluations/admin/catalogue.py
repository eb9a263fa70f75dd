from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from evaluations.admin.connection import report_checks
from evaluations.generation.connection import check_model
from evaluations.models import LanguageModel, Prompt


@admin.register(LanguageModel)
class LanguageModelAdmin(admin.ModelAdmin[LanguageModel]):
    list_display = ("label", "model_id", "provider", "status", "is_default")
    list_filter = ("is_enabled", ("provider", admin.RelatedOnlyFieldListFilter))
    list_select_related = ("provider",)
    search_fields = ("label", "model_id")
    actions = ("test_connection",)
    save_as = True

    def status(self, model: LanguageModel) -> str:
        return (model.provider.obstacle or "Offered.") if model.is_enabled else "Switched off."

    @admin.action(description="Test connection", permissions=["change"])
    def test_connection(self, request: HttpRequest, queryset: QuerySet[LanguageModel]) -> None:
        report_checks(request, check_model, queryset)


@admin.register(Prompt)
class PromptAdmin(admin.ModelAdmin[Prompt]):
    list_display = ("name", "level", "refine_rounds", "is_enabled", "is_default")
    list_filter = ("is_enabled", "level")
    search_fields = ("name", "instruction")
    save_as = True
