"""Django settings. All that an owner may change comes from the ANNOR_* variables in docs/configuration.md."""

import os
import secrets
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from annor_web.home import home_folder
from annor_web.services import config

HOME = home_folder()
SITE_URL = config.site_url(os.environ.get("ANNOR_URL", ""))
PROXY = config.proxy(os.environ.get("ANNOR_PROXY", ""))
DATABASE_URL = os.environ.get("ANNOR_DATABASE_URL", "")
BROKER_URL = os.environ.get("ANNOR_BROKER_URL", "")
PHOTOS_URL = os.environ.get("ANNOR_MEDIA_URL", "")  # Django's MEDIA_URL is another thing.
INDEX_URL = os.environ.get("ANNOR_INDEX_URL") or f"sqlite://{HOME / 'index.sqlite3'}"

# The wheel has the frontend inside this package; a checkout has it at the top.
_PACKAGE = Path(__file__).parent
_FRONTEND = next(path for path in (_PACKAGE / "frontend", _PACKAGE.parent / "frontend") if path.is_dir())

DEBUG = False
# A proposal: `set_up` replaces it with the first that the database was given.
SECRET_KEY = secrets.token_urlsafe(50)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SITE_URL.startswith("https://")
SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = urlsplit(SITE_URL).netloc, [r"^(healthz|readyz)$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 * SECURE_SSL_REDIRECT
# These would have HSTS cover subdomains and be built into browsers, which only the domain's owner can decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore ports, so Django's own names would clash with any other Django site on this host.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "annor_session", "annor_csrf"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "annor_web.accounts",
    "annor_web.exchange",
    "annor_web.jobs",
    "annor_web.labelling",
    "annor_web.library",
    "annor_web.services",
    "annor_web.tagging",
]
MIDDLEWARE = [
    "annor_web.middleware.SafeHeaders",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "annor_web.middleware.PlainFailures",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annor_web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_FRONTEND / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_FRONTEND / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES = {"default": config.database(DATABASE_URL, HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = HOME / "photos"
STORAGES = {
    "default": config.storage(PHOTOS_URL),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
BROKER = config.broker(BROKER_URL, HOME)
FILE_UPLOAD_MAX_MEMORY_SIZE = 25_000_000
USE_I18N = False
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "library"
# By address alone, one person's typing would lock out a whole office, or everyone behind a proxy.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_FORM_FIELD = "username"
AXES_USERNAME_CALLABLE = "annor_web.accounts.throttling.attempted_name"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = ["username"]  # It may be a password typed in the wrong field. The address is logged.
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annor_web.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["annor_web.accounts.permissions.IsMember"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annor_web.api.negotiation.AlwaysJson",
    "DEFAULT_PAGINATION_CLASS": "annor_web.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annor_web.api.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Annor",
    "DESCRIPTION": "Send `Authorization: Token …`, with a token from [your account](/account). "
    "On this page, being signed in is enough.",
    "DEFAULT_GENERATOR_CLASS": "annor_web.api.schema.Once",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "docExpansion": "none", "validatorUrl": None},
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"CampaignStateEnum": "annor_web.labelling.models.Campaign.State"},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "annor_web.logs.Plain"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annor_web": {"level": "INFO" if os.environ.get("ANNOR_LOG") == "info" else "WARNING"},
        # Annor says in one line what these would repeat, with a traceback, for each try at a server that is down.
        "cassandra": {"level": "CRITICAL"},
        "celery.worker.consumer": {"level": "ERROR"},
        "django.request": {"level": "ERROR"},
        "bs4": {"level": "ERROR"},  # On text that it cannot decode, which the import's report names.
        "waitress.queue": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
