from django.apps import AppConfig


class AssignmentConfig(AppConfig):
    name = "assignment"

    def ready(self) -> None:
        # They need the models, which are loaded only now.
        import assignment.curation.receivers
        import assignment.finding.receivers
        import assignment.learning.receivers  # noqa: F401
