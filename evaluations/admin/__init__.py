"""Settings: Django's admin over the catalogue and the users."""

from django.contrib import admin
from django.contrib.auth.models import Group

from evaluations.admin import catalogue, criteria, providers, users

__all__ = ["catalogue", "criteria", "providers", "users"]

admin.site.site_header = admin.site.site_title = "MuTSE"
admin.site.index_title = "Settings"
admin.site.unregister(Group)
