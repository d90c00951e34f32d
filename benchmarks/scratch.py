import os

import django


def start_django(folder):
    """Start Django on this data folder alone, whatever deployment the environment names."""
    os.environ.update(ENRICH_DATA_DIR=str(folder), DJANGO_SETTINGS_MODULE="enrich_site.settings")
    os.environ.update(DATABASE_URL="", CELERY_BROKER_URL="", ENRICH_S3_BUCKET="")
    django.setup()
