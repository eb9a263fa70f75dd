from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth
from django.db.models import QuerySet
from django.http import HttpRequest

from evaluations import budget
from evaluations.models import User


@admin.register(User)
class UserAdmin(auth.UserAdmin):  # type: ignore[type-arg]
    fieldsets = (
        (None, {"fields": ["username", "password", "role", "call_cap", "calls_used", "is_active"]}),
    )
    add_fieldsets = ((None, {"fields": ["username", "role", "password1", "password2"]}),)
    list_display = ("username", "role", "is_active", "last_login")
    list_filter = ("role", "is_active")
    search_fields = ("username",)
    filter_horizontal = ()
    actions = ("anonymise",)

    def calls_used(self, user: User) -> int:
        return budget.calls_used(user)

    @admin.action(
        description="Anonymise and lock out, keeping their ratings", permissions=["change"]
    )
    def anonymise(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset.exclude(username=request.user.get_username()):
            user.anonymise()

    # Nobody demotes or removes themselves, so an administrator always remains.
    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> Any:
        return ("calls_used", *(["role", "is_active"] if obj == request.user else []))

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_delete_permission(request, obj) and obj != request.user

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Name the people who cannot go, not their work, which is private to them."""
        *deleted, protected = super().get_deleted_objects(objs, request)
        advice = ["Their own work. Untick “active” instead: that locks them out and keeps it."]
        return (*deleted, advice if protected else [])
