"""The real settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["ENRICH_DATA_DIR"] = tempfile.mkdtemp(prefix="enrich-tests-")
atexit.register(shutil.rmtree, os.environ["ENRICH_DATA_DIR"], ignore_errors=True)
# A developer's own deployment must never receive test data.
for name in ("CELERY_BROKER_URL", "ENRICH_S3_BUCKET", "ENRICH_PUBLIC_URL", "ENRICH_WIKIMEDIA_CONTACT"):
    os.environ.pop(name, None)
# No test may reach a real source of pictures. Such an address is refused before any look-up.
for name in ("ENRICH_WIKIPEDIA_URL", "ENRICH_COMMONS_URL", "ENRICH_OPENVERSE_URL"):
    os.environ[name] = "no-stand-in:"
os.environ["DATABASE_URL"] = os.environ.pop("ENRICH_TEST_DATABASE_URL", "")
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the test's thread.
os.environ["ENRICH_READ_PICTURE_TEXT"] = "false"  # Its own tests turn it on.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")

from enrich_site.settings import *  # noqa: E402, F403

ASK_IN_PLACE = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
