import logging

from enrich_site.logs import hide_keys

HEAVY = {"torch", "transformers", "numpy", "scipy", "matplotlib", "PIL", "lxml", "celery", "httpx", "boto3"}


def test_a_public_server_passes_the_deployment_checks_and_has_a_clean_schema(embedded):
    embedded.environment["ENRICH_PUBLIC_URL"] = "https://enrich.example.org"
    assert "no issues" in embedded.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_the_migrations_match_the_models(embedded):
    assert "No changes" in embedded.run("makemigrations", "--check", "--dry-run").stdout


def test_a_web_process_starts_without_heavy_libraries(embedded):
    loaded = embedded.python("import sys, enrich_site.urls, enrich_site.server; print(*sys.modules)")
    assert not HEAVY & set(loaded.split())


def test_pages_forbid_other_hosts_and_inline_code(client, db):
    policy = client.get("/sign-in/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
    assert client.get("/sign-in/", headers={"Host": "other.example"}).status_code == 400


def test_logs_hide_the_keys_in_addresses():
    record = logging.makeLogRecord({"msg": "Error: %s", "args": ("/rate/s3cret/submit/",)})
    hide_keys(record)
    assert record.getMessage() == "Error: /rate/…/submit/"


def test_the_overview_lists_our_commands_and_not_djangos(embedded):
    overview = embedded.run("--help").stdout
    assert ("import_book" in overview, "runserver" in overview) == (True, False)
