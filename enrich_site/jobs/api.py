from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from enrich_site.access import user_of
from enrich_site.jobs import queue
from enrich_site.jobs.result_files import whole_result
from enrich_site.models.jobs import Job, JobQuerySet


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = (
            "id",
            "title",
            "state",
            "stage",
            "done",
            "total",
            "seconds_left",
            "attempts",
            "result",
            "error",
            "created",
            "finished",
        )


def accepted(job: Job) -> Response:
    """The reply of every endpoint that starts a job."""
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED, headers={"Location": f"/api/jobs/{job.pk}/"})


class JobViewSet(viewsets.ReadOnlyModelViewSet[Job]):
    """Your background jobs. Poll one until its state is `done`, `failed` or `cancelled`."""

    serializer_class = JobSerializer
    queryset = Job.objects.none()

    def get_queryset(self) -> JobQuerySet:
        return queue.jobs_of(user_of(self.request))

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Read one job. A finished one has its whole result, of which the list leaves out the large parts."""
        job = self.get_object()
        reply = JobSerializer(job).data
        reply["result"] = whole_result(job.result)
        return Response(reply)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job that waits or runs."""
        queue.cancel(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue a failed or cancelled job again."""
        queue.retry(self.get_object())
        return self.retrieve(request)
