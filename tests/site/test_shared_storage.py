import io
import json
import sys
import zipfile

import boto3
import numpy as np

from tests.deployment import finished, free_port, wait_for
from tests.factories.bank import photo

PICTURES = 320
VECTORS = """
import json
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import read_vectors
from retrieval.models.images import Image
from retrieval.models.vectors import Vector
hashes = sorted(Image.objects.values_list("pk", flat=True))
print(json.dumps(read_vectors(find_encoder(), Vector.Kind.IMAGE, hashes).tolist()))
"""
SHARDS = """
import json
from enrich_site.models import Job
print(json.dumps(list(Job.objects.exclude(parent=None).values_list("worker", "attempts"))))
"""


def embed(deployment, archive):
    api = deployment.api()
    for path, files in (("import", {"files": ("photos.zip", archive)}), ("embed", None)):
        job = finished(api, api.post(f"/api/pictures/{path}/", files=files).raise_for_status().json())
        assert job["state"] == "done", job
    wait_for(lambda: all(job["state"] == "done" for job in api.get("/api/jobs/").json()["results"]))
    return np.array(json.loads(deployment.python(VECTORS)))


def test_two_workers_with_no_common_folder_share_one_embedding_job(
    production, embedded, migrated, tiny_checkpoints, tmp_path
):
    migrated(production)
    migrated(embedded)
    port = free_port()
    production.service([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], port)
    endpoint = f"http://127.0.0.1:{port}"
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1", **keys).create_bucket(Bucket="enrich")
    production.environment |= {name.upper(): value for name, value in keys.items()}
    production.environment |= {"ENRICH_S3_BUCKET": "enrich", "ENRICH_S3_ENDPOINT": endpoint}
    production.environment["ENRICH_ENCODER"] = embedded.environment["ENRICH_ENCODER"] = tiny_checkpoints[0]
    production.start_web()
    for name in ("first", "second"):
        production.start_worker("default,gpu", ENRICH_DATA_DIR=tmp_path / name)

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for seed in range(PICTURES):
            archive.writestr(f"{seed}.jpg", photo(seed))
    vectors = embed(production, buffer.getvalue())

    workers, attempts = zip(*json.loads(production.python(SHARDS)), strict=True)
    assert (len(set(workers)), set(attempts)) == (2, {1})
    assert not list(tmp_path.rglob("files"))
    assert len(vectors) == PICTURES
    np.testing.assert_allclose(vectors, embed(embedded.start(), buffer.getvalue()), atol=1e-3)
