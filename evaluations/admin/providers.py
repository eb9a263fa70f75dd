from typing import Any

from django import forms
from django.contrib import admin
from django.core.validators import RegexValidator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from evaluations.admin.connection import report_checks
from evaluations.generation.connection import check_provider
from evaluations.keys import write_key
from evaluations.models import LanguageModel, Provider


class ProviderForm(forms.ModelForm[Provider]):
    new_key = forms.CharField(
        label="API key",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[RegexValidator(r"^[!-~]+\Z", "A key has no spaces or accented letters.")],
        help_text="Kept in an owner-only file and never shown again. Leave empty to keep it.",
    )
    forget_key = forms.BooleanField(label="Forget the stored key", required=False)

    def clean_base_url(self) -> str:
        url: str = self.cleaned_data["base_url"]
        return url.rstrip("/").removesuffix("/chat/completions")

    @property
    def moves(self) -> bool:
        old = self.initial.get("base_url")
        return bool(old) and self.cleaned_data.get("base_url", old) != old

    def clean(self) -> None:
        super().clean()
        if self.moves and "key_variable" not in self.changed_data:
            self.cleaned_data["key_variable"] = ""


class ModelInline(admin.TabularInline[LanguageModel, Provider]):
    model = LanguageModel
    fields = ("model_id", "label", "is_enabled")
    extra = 1
    show_change_link = True


@admin.register(Provider)
@method_decorator(sensitive_post_parameters("new_key"), name="changeform_view")
class ProviderAdmin(admin.ModelAdmin[Provider]):
    form = ProviderForm
    inlines = (ModelInline,)
    list_display = ("name", "base_url", "status", "concurrency", "is_enabled")
    list_filter = ("is_enabled", "needs_key")
    search_fields = ("name", "base_url")
    readonly_fields = ("status",)
    actions = ("test_connection",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Provider]:
        return Provider.objects.filter(is_for_command=False)

    def get_fieldsets(self, request: HttpRequest, obj: Provider | None = None) -> Any:
        if obj and obj.is_builtin:
            return [(None, {"fields": ["name", "is_enabled", "concurrency"]})]
        advanced = ["silence_seconds", "total_seconds", "cap_field", "headers"]
        return [
            (None, {"fields": ["name", "base_url", "is_enabled", "concurrency"]}),
            ("Key", {"fields": ["status", "new_key", "forget_key", "key_variable", "needs_key"]}),
            ("Advanced", {"fields": advanced, "classes": ["collapse"]}),
        ]

    def status(self, provider: Provider) -> str:
        return provider.obstacle or ("Ready, with a key." if provider.key else "Needs no key.")

    def has_delete_permission(self, request: HttpRequest, obj: Provider | None = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and obj.is_builtin)

    def save_model(self, request: HttpRequest, obj: Provider, form: Any, change: bool) -> None:
        key = form.cleaned_data["new_key"]
        obj.needs_key |= bool(key)  # So that a restore can say that it is missing.
        super().save_model(request, obj, form, change)
        if key or form.moves or form.cleaned_data["forget_key"]:
            write_key(obj.pk, obj.base_url, key)

    def delete_model(self, request: HttpRequest, obj: Provider) -> None:
        write_key(obj.pk, obj.base_url, "")
        super().delete_model(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Provider]) -> None:
        for provider in queryset:
            self.delete_model(request, provider)

    @admin.action(description="Test connection", permissions=["change"])
    def test_connection(self, request: HttpRequest, queryset: QuerySet[Provider]) -> None:
        report_checks(request, check_provider, queryset)
