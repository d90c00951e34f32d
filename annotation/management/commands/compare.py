from typing import Any

from annotation.results.commands import StudyCommand
from annotation.results.files import get_table


class Command(StudyCommand):
    help = "Print a CSV row for each question and pair of systems, with Welch's test and the test by section."

    def handle(self, *args: Any, **options: Any) -> None:
        study = self.open_study(options)
        self.stdout.write(get_table(study, "comparison").csv(study.signature), ending="")
