"""Declaring a job, in a feature's `jobs.py`:

    @job("books.import")
    def import_book(progress: Progress, *, upload: str) -> Result: ...

    import_book.enqueue("Import cells.docx", user, upload=upload)

The name and the arguments are stored, so changing either needs a migration. A job must be safe to repeat.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_type_hints

from enrich_site.jobs import asking, queue, registry, shards
from enrich_site.models import Job, User
from enrich_site.models.jobs import JobQuerySet
from enrich_site.progress import Progress


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a finished job's page shows. A subclass adds what the API returns, as small JSON values."""

    message: str = ""
    url: str = ""
    notes: list[str] = field(default_factory=list)


Arguments = ParamSpec("Arguments")
ResultT = TypeVar("ResultT", bound=Result)


@dataclass(frozen=True)
class JobType(Generic[Arguments, ResultT]):
    """A job function, and the ways to have it run. Arguments are JSON values, given by keyword."""

    name: str
    lane: str
    function: Callable[Concatenate[Progress, Arguments], ResultT]

    def __call__(self, progress: Progress, /, *args: Arguments.args, **arguments: Arguments.kwargs) -> ResultT:
        """Run it here and now, as a command does."""
        return self.function(progress, *args, **arguments)

    def enqueue(self, title: str, user: User | None, /, *args: Arguments.args, **arguments: Arguments.kwargs) -> Job:
        """Have a worker run it. The job's page has this title, and is this user's."""
        return queue.add(self.name, title, user, self.lane, arguments)

    def ask(self, *args: Arguments.args, **arguments: Arguments.kwargs) -> ResultT:
        """Run it where the model is warm, and wait. For the lanes in `Job.ASKED`."""
        stored = asking.ask(self.name, self.lane, arguments)
        result_type: type[ResultT] = get_type_hints(self.function)["return"]
        return result_type(**stored)

    def fan_out(self, progress: Progress, arguments_of_shards: Sequence[dict[str, Any]], label: str) -> None:
        """Run it once for each set of arguments, on as many workers as there are."""
        shards.fan_out(progress, self.name, arguments_of_shards, label)

    def on_lane(self, lane: str) -> "JobType[Arguments, ResultT]":
        """For a job that needs a model only sometimes."""
        return replace(self, lane=lane)

    def jobs(self) -> JobQuerySet:
        """The stored jobs of this type, in any state."""
        return Job.objects.filter(function=self.name)


def job(
    name: str, lane: str = Job.Lane.DEFAULT
) -> Callable[[Callable[Concatenate[Progress, Arguments], ResultT]], JobType[Arguments, ResultT]]:
    """Register the function under this name, "feature.verb", to run on this lane."""

    def declare(function: Callable[Concatenate[Progress, Arguments], ResultT]) -> JobType[Arguments, ResultT]:
        @wraps(function)
        def run(progress: Progress, /, *args: Arguments.args, **arguments: Arguments.kwargs) -> dict[str, Any]:
            return asdict(function(progress, *args, **arguments))

        registry.register(name, run)
        return JobType(name, lane, function)

    return declare
