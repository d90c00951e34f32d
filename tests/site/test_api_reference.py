import pytest


@pytest.fixture
def schema(api):
    return api.get("/api/schema/", headers={"Accept": "application/json"}).json()


def test_the_page_opens_with_an_introduction(schema):
    assert "Authorization: Token" in schema["info"]["description"]


def test_every_endpoint_has_a_summary_of_its_own(schema):
    endpoints_by_summary = {}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            endpoints_by_summary.setdefault(operation.get("summary", ""), []).append(f"{method} {path}")

    assert endpoints_by_summary.get("") is None
    assert [endpoints for endpoints in endpoints_by_summary.values() if len(endpoints) > 1] == []
    assert endpoints_by_summary["List jobs"] == ["get /api/jobs/"]
    assert endpoints_by_summary["Stop a job that waits or runs"] == ["post /api/jobs/{id}/cancel/"]
