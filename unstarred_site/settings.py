"""Every setting that an operator can change is read here, and listed in docs/setup.md."""

import sys

from unstarred_site import deployment, environment
from unstarred_site.environment import CHECKOUT, env

HOME = environment.home()
SECRET_KEY = environment.secret_key()
DEBUG = env.bool("UNSTARRED_DEBUG", False)
COMMAND_LINE = [sys.executable, "-P", "-m", "unstarred_site"]

PUBLIC_URL = deployment.url("UNSTARRED_URL")
FORCE_SCRIPT_NAME = deployment.path_prefix(PUBLIC_URL)
ALLOWED_HOSTS, CSRF_TRUSTED_ORIGINS = deployment.hosts_and_origins(PUBLIC_URL)
CLOSED = env.bool("UNSTARRED_CLOSED", False)
TRUSTED_PROXIES = env.int("UNSTARRED_PROXIES", 0)  # python-social-auth would take a setting PROXIES for its own.
WEB_PROCESSES = max(1, env.int("UNSTARRED_WEB_PROCESSES", 2))
WEB_THREADS = max(2, env.int("UNSTARRED_WEB_THREADS", 24))
if FORCE_SCRIPT_NAME:  # Other applications share the host, and may use Django's names too.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "unstarred_session", "unstarred_csrf"
    SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{FORCE_SCRIPT_NAME}/"
    MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Subdomains and the browsers' preload list are for the owner of the domain to decide, not for one site on it.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CSRF_FAILURE_VIEW = "unstarred_site.http.errors.stale_form"
MAX_UPLOAD_BYTES = 64 * 2**20

INSTALLED_APPS = [
    "unstarred_site",
    "unstarred_site.api",
    "librarian",
    "recommender",
    "accounts",
    "catalog",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "csp",
    "django_htmx",
    "django_q",
    "drf_spectacular",
    "rest_framework",
    "social_django",
]
MIDDLEWARE = [
    "unstarred_site.http.address.mount",
    "unstarred_site.http.health.healthz",
    "unstarred_site.http.address.check_host",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "unstarred_site.http.pages.never_stored",
    "unstarred_site.http.pages.without_final_slash",
    "unstarred_site.http.middleware.client_address",
    "unstarred_site.http.middleware.request_limits",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "unstarred_site.http.closed.members_only",
    "recommender.views.refusals.ShowRefusals",
    "accounts.oauth.SignInFailures",
]
ROOT_URLCONF = "unstarred_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [CHECKOUT / "templates"] if CHECKOUT else [],  # A wheel has them inside unstarred_site.
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "recommender.views.context.site",
            ]
        },
    }
]
STATIC_URL = f"{FORCE_SCRIPT_NAME}/static/"
STATICFILES_DIRS = [CHECKOUT / "static"] if CHECKOUT else []
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": deployment.model_storage(HOME / "models"),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

DATABASES = {"default": deployment.database()}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
CACHE_TABLE = "cache"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": CACHE_TABLE,
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    },
    "local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "WARNING"}},
}

# A task that outlives `retry` is run twice, and its wait in a busy cluster counts, so `retry` is far above `timeout`.
Q_CLUSTER = {
    **deployment.broker(),
    "name": "fast",
    "workers": 2,
    "timeout": 600,
    "retry": 2500,
    "queue_limit": 1,
    "poll": 0.5,
    "ack_failures": True,
    "max_attempts": 1,
    "catch_up": False,
    "cache": "local",  # A cluster stores its statistics twice a second.
    "recycle": 200,  # Tasks, after which a worker gives its memory back. `max_rss` has another unit on macOS.
    # A worker each for crawl, fetch_public, fingerprint, reindex and train, and one so that refresh never waits.
    # Their tasks do nothing when run twice, so a short `retry` only clears the queue of those whose worker has gone.
    "ALT_CLUSTERS": {"slow": {"workers": 6, "timeout": 24 * 3600, "retry": 60, "poll": 1}},
}
CRAWL_MINUTES = env.int("UNSTARRED_CRAWL_MINUTES", 20)

GITHUB_URL = deployment.url("GITHUB_URL", "https://github.com")
GITHUB_API_URL = deployment.url("GITHUB_API_URL", "https://api.github.com")
GITHUB_TOKEN = env.str("GITHUB_TOKEN", "")
GITHUB_CLIENT_ID = env.str("GITHUB_CLIENT_ID", "")
GITHUB_CLIENT_SECRET = env.str("GITHUB_CLIENT_SECRET", "")
_IS_GITHUB_COM = GITHUB_API_URL == "https://api.github.com"  # Public data knows no other's people and repos.
_ARCHIVES = ["https://gharchive.open-digger.cn", "https://data.gharchive.org"]
GITHUB_ARCHIVE_URLS = env.list("GITHUB_ARCHIVE_URLS", default=_ARCHIVES * _IS_GITHUB_COM)
_GRAPH = "https://anvaka.github.io/map-of-github-data"
_TRENDING = "https://github.com/antonkomarev/github-trending-archive/archive/refs/heads/master.tar.gz"
GRAPH_URL = deployment.source("UNSTARRED_GRAPH_URL", _GRAPH * _IS_GITHUB_COM)
TRENDING_URL = deployment.source("UNSTARRED_TRENDING_URL", _TRENDING * _IS_GITHUB_COM)
CRAWL_PEOPLE = env.int("UNSTARRED_CRAWL_PEOPLE", 5000)

AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "accounts.oauth.GitHub"]
LOGIN_URL = SOCIAL_AUTH_LOGIN_ERROR_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600  # For how long an invitation is good.
SOCIAL_AUTH_PIPELINE = [
    "social_core.pipeline.social_auth.social_details",
    "social_core.pipeline.social_auth.social_uid",
    "social_core.pipeline.social_auth.social_user",
    "accounts.oauth.find_user",
    "social_core.pipeline.social_auth.associate_user",
    "accounts.oauth.start_sync",
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
        "form-action": ["'self'", f"{GITHUB_URL}/"],  # Browsers apply it to the sign-in form's redirect too.
    }
}

# Without a public address the site answers only to its own machine, whose scripts need no holding back.
API_CALLS_A_MINUTE = env.int("UNSTARRED_API_CALLS_A_MINUTE", 600 if PUBLIC_URL else 60_000)
PERSONAL_TOKEN = env.str("UNSTARRED_TOKEN", "")
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "unstarred_site.api.tokens.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PARSER_CLASSES": ["unstarred_site.api.parsers.ShallowJSON"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "unstarred_site.api.openapi.Schema",
    "DEFAULT_THROTTLE_CLASSES": ["unstarred_site.api.throttle.CallsAMinute"],
    "EXCEPTION_HANDLER": "unstarred_site.api.errors.answer",
    "NON_FIELD_ERRORS_KEY": "body",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "unstarred",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "AUTHENTICATION_WHITELIST": ["unstarred_site.api.tokens.BearerToken"],
    "POSTPROCESSING_HOOKS": [],
    "PREPROCESSING_HOOKS": ["unstarred_site.api.openapi.without_slashed_twins"],
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
}

ANTHROPIC_API_KEY = env.str("ANTHROPIC_API_KEY", "")
ANTHROPIC_WORKSPACE_ID = env.str("ANTHROPIC_WORKSPACE_ID", "")
ANTHROPIC_BASE_URL = deployment.url("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
CLAUDE_CHAT_MODEL = env.str("UNSTARRED_CLAUDE_CHAT_MODEL", "claude-sonnet-5-6")
CLAUDE_FINGERPRINT_MODEL = env.str("UNSTARRED_CLAUDE_FINGERPRINT_MODEL", "claude-haiku-5-5")
CLAUDE_DAILY_BUDGET = env.float("UNSTARRED_CLAUDE_DAILY_BUDGET", 4.0)  # US dollars, like the next.
CLAUDE_PERSON_BUDGET = env.float("UNSTARRED_CLAUDE_PERSON_BUDGET", 0.5)
CLAUDE_FOR_ANONYMOUS = env.bool("UNSTARRED_CLAUDE_FOR_ANONYMOUS", False)
CLAUDE_OTHER_PRICE = env.float("UNSTARRED_CLAUDE_INPUT_PRICE", 4.0), env.float("UNSTARRED_CLAUDE_OUTPUT_PRICE", 20.0)
