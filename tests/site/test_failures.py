import pytest
from botocore.exceptions import ClientError, EndpointConnectionError, ParamValidationError

from enrich_site.failures import explain, failure_response

ENDPOINT = "http://storage.invalid/bucket"


def storage_reply(status):
    return ClientError({"ResponseMetadata": {"HTTPStatusCode": status}}, "GetObject")


@pytest.mark.parametrize(
    "error",
    [ConnectionResetError(), TimeoutError(), EndpointConnectionError(endpoint_url=ENDPOINT), storage_reply(503)],
)
def test_an_outage_may_pass(error):
    assert explain(error).status == 503


@pytest.mark.parametrize("error", [storage_reply(403), ParamValidationError(report="no bucket"), KeyError()])
def test_a_refusal_or_a_bug_is_no_outage(error):
    assert explain(error) is None


def test_a_page_does_not_name_the_service_that_is_down():
    failure = explain(EndpointConnectionError(endpoint_url=ENDPOINT))

    assert ENDPOINT not in failure_response(failure, {"PATH_INFO": "/rate/"}).text
    assert ENDPOINT in failure.message_with_cause
