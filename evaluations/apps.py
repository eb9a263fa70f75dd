from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class EvaluationsConfig(AppConfig):
    name = "evaluations"
    verbose_name = "MuTSE"

    def ready(self) -> None:
        from evaluations.operations.startup import copy_aside
        from evaluations.presets import install_presets

        post_migrate.connect(install_presets, sender=self)
        pre_migrate.connect(copy_aside, sender=self)
