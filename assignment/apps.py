from django.apps import AppConfig


class AssignmentConfig(AppConfig):
    name = "assignment"

    def ready(self) -> None:
        from assignment.curation import receivers  # noqa: F401 (it needs the models, which are loaded only now)
