from django.apps import AppConfig
from django.db.models.signals import post_migrate


class EvaluationsConfig(AppConfig):
    name = "evaluations"
    verbose_name = "MuTSE"

    def ready(self) -> None:
        from evaluations.presets import install_presets

        post_migrate.connect(install_presets, sender=self)
