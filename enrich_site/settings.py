"""Settings come from the environment; docs/operator.md lists them. With none, Enrich is a safe local app."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from enrich_site import __version__
from enrich_site.data_dir import DATABASE_FILE, open_data_dir
from enrich_site.logs import hide_keys

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE_DIR / "templates").is_dir()  # A wheel carries its assets inside the package.
ASSET_DIR = PACKAGE_DIR.parent if IN_CHECKOUT else PACKAGE_DIR
_usual_data_dir = ASSET_DIR / "data" if IN_CHECKOUT else "~/.enrich"
DATA_DIR = Path(env.str("ENRICH_DATA_DIR", "") or _usual_data_dir).expanduser().resolve()
_stored_key = open_data_dir(DATA_DIR)
SECRET_KEY = env.str("ENRICH_SECRET_KEY", "") or _stored_key
DEBUG = False

django_stubs_ext.monkeypatch()  # Lets annotations such as ModelForm[User] be evaluated.

ENCODER = env.str("ENRICH_ENCODER", "google/siglip2-base-patch16-224")
SENTENCE_ENCODER = env.str("ENRICH_SENTENCE_ENCODER", "sentence-transformers/all-MiniLM-L6-v2")
# Whoever chose a sentence encoder keeps it for every language, until they choose this one too.
MULTILINGUAL_ENCODER = env.str(
    "ENRICH_MULTILINGUAL_ENCODER",
    env.str("ENRICH_SENTENCE_ENCODER", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
)
CAPTIONER = env.str("ENRICH_CAPTIONER", "HuggingFaceTB/SmolVLM-256M-Instruct")
MCSE_ENCODER = env.str("ENRICH_MCSE_ENCODER", "UdS-LSV/mcse-flickr-roberta-base")
VILT = env.str("ENRICH_VILT", "dandelin/vilt-b32-finetuned-coco")
READ_PICTURE_TEXT = env.bool("ENRICH_READ_PICTURE_TEXT", True)
# ONNX Runtime, which reads that text, would report its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
WIKIMEDIA_CONTACT = env.str("ENRICH_WIKIMEDIA_CONTACT", "")
WIKIPEDIA_URL = env.str("ENRICH_WIKIPEDIA_URL", "https://{language}.wikipedia.org").rstrip("/")
COMMONS_URL = env.str("ENRICH_COMMONS_URL", "https://commons.wikimedia.org").rstrip("/")
OPENVERSE_URL = env.str("ENRICH_OPENVERSE_URL", "https://api.openverse.org").rstrip("/")
MAX_UPLOAD_BYTES = env.int("ENRICH_MAX_UPLOAD_MB", 4096) * 2**20

PUBLIC_URL = env.str("ENRICH_PUBLIC_URL", "").rstrip("/")
TRUSTED_PROXY = env.str("ENRICH_TRUSTED_PROXY", "127.0.0.1" if PUBLIC_URL else "")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(_public.hostname)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = True
    CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^health/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_PRELOAD = True

if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / DATABASE_FILE}
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # FULL: an acknowledged answer survives a power cut. fullfsync makes that true on macOS too.
        "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=FULL;PRAGMA fullfsync=ON",
    }
    _database["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
else:
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
# One lasting connection per thread. Unlike a pool, which backs off, it is back as soon as the database is.
_database["CONN_MAX_AGE"] = None
_database["CONN_HEALTH_CHECKS"] = True
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "")
JOB_LEASE_SECONDS = env.float("ENRICH_JOB_LEASE_SECONDS", 30)
ASK_IN_PLACE = False  # For programs that use Enrich with no job runner beside them, such as tests.

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "enrich_site.storage.WholeFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
_bucket = env.str("ENRICH_S3_BUCKET", "")
if _bucket:
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": env.str("ENRICH_S3_ENDPOINT", "") or None,
            "max_memory_size": 32 * 2**20,
        },
    }
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSET_DIR / "static"]
WHITENOISE_USE_FINDERS = True

INSTALLED_APPS = [
    "enrich_site",
    "retrieval",
    "assignment",
    "annotation",
    "enrich_site.admin_site.ResearchersAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "rest_framework.authtoken",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    *env.list("ENRICH_EXTRA_APPS", default=[]),
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "enrich_site.middleware.SiteMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "enrich_site.sends.SendOnceMiddleware",
]
ROOT_URLCONF = "enrich_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.static", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]

# The kinds of task that a campaign can set. Campaigns store the names.
TASK_KINDS = {
    "rating": "annotation.kinds.rating.kind.Rating",
    "screening": "annotation.kinds.screening.kind.Screening",
    "highlighting": "annotation.kinds.highlighting.kind.Highlighting",
}

AUTH_USER_MODEL = "enrich_site.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "login"
LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_NAME = "enrich_session"

# Only raters' pages are translated, into their campaign's language. The catalogues are in annotation/locale.
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("de", "German"), ("es", "Spanish")]
TIME_ZONE = "UTC"
FORMAT_MODULE_PATH = "enrich_site.formats"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "enrich_site.accounts.api_tokens.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.LimitOffsetPagination",
    "PAGE_SIZE": 100,
    "DEFAULT_SCHEMA_CLASS": "enrich_site.api_reference.SummarisedSchema",
    "EXCEPTION_HANDLER": "enrich_site.failures.api_exception_handler",
    "URL_FORMAT_OVERRIDE": None,  # Downloads use ?format= for their own file type.
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Enrich API",
    "DESCRIPTION": (
        "Import books and pictures, assign pictures, run campaigns and fetch their results from a program.\n\n"
        "- **Signing in.** Make a token on [your account's page](/account/), and send it as the header "
        "`Authorization: Token …`. While you are signed in, *Try it out* on this page needs none.\n"
        "- **Long work** is answered with 202 and a job. Poll `/api/jobs/{id}/` until its `state` is `done`, "
        "`failed` or `cancelled`, and then read its `result` or `error`.\n"
        "- **Long lists** come 100 at a time. Follow `next`, or give `limit` and `offset`.\n"
        "- **Bad input** is answered with 400 and its cause, under `detail` or the field's name. "
        "After a 503, send the same request again in a moment."
    ),
    "VERSION": __version__,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Choices stay inline, so two fields called "state" need no shared name.
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}[{process}] {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": [hide_keys]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "enrich_site": {"level": env.str("ENRICH_LOG_LEVEL", "INFO").upper()},
    },
}
