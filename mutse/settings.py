"""Everything a user may change comes from the environment; docs/reference.md lists it."""

import re
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from platformdirs import user_data_dir

from mutse import __version__
from mutse.secret_key import stored_secret_key

django_stubs_ext.monkeypatch()
env = environ.Env()

VERSION = __version__
PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("MUTSE_DATA_DIR", "") or user_data_dir("mutse", False)).expanduser()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = env.str("MUTSE_SECRET_KEY", "") or stored_secret_key(DATA_DIR)
DEBUG = env.bool("MUTSE_DEBUG", False)
LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ALLOWED_HOSTS = [*LOOPBACK_HOSTS, *env.list("MUTSE_ALLOWED_HOSTS", default=[])]

EMBEDDING_MODEL = env.str(
    "MUTSE_EMBEDDING_MODEL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

INSTALLED_APPS = [
    "evaluations",
    "campaigns",
    "axes",
    "django_htmx",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "mutse.middleware.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "mutse.limits.LimitsMiddleware",
    "mutse.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ASGI_APPLICATION = "mutse.asgi.application"
ROOT_URLCONF = "mutse.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

DATABASE_URL, REDIS_URL = env.str("DATABASE_URL", ""), env.str("REDIS_URL", "")
if DATABASE_URL and not DATABASE_URL.startswith(("postgres://", "postgresql://")):
    raise SystemExit("DATABASE_URL must start with postgresql://. For SQLite, leave it unset.")
SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "mutse.sqlite3",
    "OPTIONS": {
        # A transaction that reads and then writes would otherwise fail at once when busy.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # FULL: a rating that was confirmed must survive a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
LASTING_CONNECTIONS = {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
DATABASES = {"default": (env.db() if DATABASE_URL else SQLITE) | LASTING_CONNECTIONS}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

HAS_WORKERS = bool(DATABASE_URL and REDIS_URL)
CHANNEL_LAYER: dict[str, object] = {"BACKEND": "channels.layers.InMemoryChannelLayer"}
if HAS_WORKERS:
    INSTALLED_APPS.append("procrastinate.contrib.django")
    CHANNEL_LAYER = {
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        # redis-py's own five seconds would end idle sockets.
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 30}]},
    }
CHANNEL_LAYERS = {"default": CHANNEL_LAYER}

# The address that people use, where a proxy stands in front.
PUBLIC_URL = env.str("MUTSE_URL", "").rstrip("/")
if PUBLIC_URL:
    if not re.fullmatch(r"https?://[^/]+", PUBLIC_URL):
        raise SystemExit("MUTSE_URL must look like https://mutse.example.org, with no path.")
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

SESSION_ENGINE = "mutse.logins"
PASSWORD_BACKEND = "mutse.logins.PasswordBackend"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", PASSWORD_BACKEND]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By name and address together, so that nobody can lock another person out from afar.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

AUTH_USER_MODEL = "evaluations.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["MinimumLength", "CommonPassword", "UserAttributeSimilarity"]
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60
# Cookies are shared by every port of a host, and other Django sites use the default names.
SESSION_COOKIE_NAME = "mutse_session"
CSRF_COOKIE_NAME = "mutse_csrf"
# Room for a text far past the word limit, so that the form can refuse it and hand it back.
DATA_UPLOAD_MAX_MEMORY_SIZE = 20_000_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

STATIC_URL = "static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]

USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{levelname} {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"procrastinate": {"level": "ERROR"}, "django": {"handlers": [], "level": "ERROR"}},
}
