import logging
import re

import httpx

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


def test_data_is_private_even_in_a_folder_that_others_can_read(embedded):
    folder = embedded.folder / "data"
    folder.mkdir(mode=0o755)
    embedded.python("from tests.factories.bank import make_entries; make_entries(1)")
    kept = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size]
    assert {path.stat().st_mode & 0o077 for path in kept} == {0}


def test_behind_an_https_proxy(embedded, migrated):
    migrated(embedded)
    public = embedded.environment["ENRICH_PUBLIC_URL"] = "https://enrich.example.org"
    link = re.search(r"/sign-in/\S+", embedded.start_web().log.read_text())[0]
    with httpx.Client(base_url=embedded.url, trust_env=False) as proxy:
        assert proxy.get("/books/").headers["Location"] == f"{public}/books/"
        assert proxy.get("/health/ready").status_code == 200
        proxy.headers = {"Host": "enrich.example.org", "X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.9"}
        signed_in = proxy.get(link)
    assert signed_in.headers["Location"] == "/"
    assert all("Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie"))
    assert "max-age" in signed_in.headers["Strict-Transport-Security"]
