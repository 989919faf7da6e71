"""Every setting, and the one place that reads them."""

import json
import os
import tempfile
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit
from zoneinfo import available_timezones

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from agent.errors import SettingsError
from rag.decoding import decode
from rag.documents import UnreadableDocument

DEFAULT_GEMINI_MODEL = "gemini-3.5-flash-lite"
OLLAMA_URL = "http://localhost:11434/v1"
ROOM_FOR_LARGE_MODELS = 7.5e9  # bytes; a computer sold with 8 GB reports a little less
SAVED_FILE = "settings.json"
MOST_SESSION_HOURS = 720  # as long as Streamlit's cookie lasts
CHAT_APPS = {"slack": "slack_sdk", "teams": "microsoft_teams"}  # each extra, with its module
ENTRA_ID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
OPEN_TO_GOOGLE = (
    "With this sign-in, anyone with a Google account could come in. Name your company's domains at the top of "
    '.streamlit/secrets.toml, as in POLICYDESK_ALLOWED_DOMAINS = "example.com".'
)

# Setting -> (field, what it takes)
NAMES = {
    "POLICYDESK_HOME": ("home", "a folder"),
    "POLICYDESK_DOCS": ("docs", "a folder"),
    "POLICYDESK_SYNC_FROM": ("sync_from", "a place as rclone names it, such as drive:HR/Policies"),
    "POLICYDESK_PEOPLE_FROM": ("people_from", "a file as rclone names it, such as drive:HR/people.xlsx"),
    "POLICYDESK_SYNC_MINUTES": ("sync_minutes", "a number of minutes above 0, up to 44640"),
    "POLICYDESK_SYNC_REVIEW": ("sync_review", "on or off"),
    "POLICYDESK_MODEL": ("model", "quotes, gemini, gemini:NAME, openai or openai:NAME"),
    "GEMINI_API_KEY": ("gemini_key", "a key, with no spaces or accented letters"),
    "GOOGLE_API_KEY": ("google_key", "a key, with no spaces or accented letters"),
    "POLICYDESK_BASE_URL": ("base_url", "an address such as http://localhost:11434/v1"),
    "POLICYDESK_API_KEY": ("server_key", "a key, with no spaces or accented letters"),
    "POLICYDESK_MODEL_TIMEOUT": ("model_timeout", "a number of seconds above 0, up to 86400"),
    "POLICYDESK_CONTEXT_WINDOW": ("context_window", "a whole number of tokens, 1024 or more"),
    "POLICYDESK_WEB": ("web", "on or off"),
    "POLICYDESK_MAX_STEPS": ("max_steps", "a whole number from 1 to 100"),
    "POLICYDESK_SEARCH_FIRST": ("search_first", "on or off"),
    "POLICYDESK_TRUST_MODEL": ("trust_model", "on or off"),
    "POLICYDESK_LOCAL_MODELS": ("local_models", "on, small, off or a folder that exists"),
    "POLICYDESK_HR_CONTACT": ("hr_contact", "a name, an address or a phone number"),
    "POLICYDESK_TIME_ZONE": ("time_zone", "a time zone such as Asia/Bangkok or Europe/London"),
    "POLICYDESK_SMTP_URL": ("smtp_url", "an address such as smtp://name:password@mail.example.com:587, or smtps://…"),
    "POLICYDESK_MAIL_FROM": ("mail_from", "an email address"),
    "POLICYDESK_PUBLIC_URL": ("public_url", "the address at which people open the app, such as https://hr.example.com"),
    "POLICYDESK_TRACES_URL": ("traces_url", "an OTLP/HTTP address such as http://localhost:6006/v1/traces"),
    "POLICYDESK_TRACES_TEXT": ("traces_text", "on or off"),
    "POLICYDESK_SLACK_BOT_TOKEN": ("slack_bot_key", "the Slack app's bot token, which starts with xoxb-"),
    "POLICYDESK_SLACK_APP_TOKEN": ("slack_app_key", "the Slack app's app-level token, which starts with xapp-"),
    "POLICYDESK_TEAMS_CLIENT_ID": ("teams_client_id", "the bot's application (client) id"),
    "POLICYDESK_TEAMS_TENANT_ID": ("teams_tenant_id", "the company's Entra tenant id"),
    "POLICYDESK_TEAMS_SECRET": ("teams_key", "the value of the bot's client secret"),
    "POLICYDESK_REPORT_TEMPLATE": ("report_template", "a Markdown file"),
    "POLICYDESK_HR_EMAILS": ("hr_emails", "email addresses, separated by commas"),
    "POLICYDESK_HR_GROUPS": ("hr_groups", "group names or ids, separated by commas"),
    "POLICYDESK_GROUP_CLAIM": ("group_claim", "the name of a claim"),
    "POLICYDESK_OFFICE_CLAIM": ("office_claim", "the name of a claim"),
    "POLICYDESK_ALLOWED_DOMAINS": ("allowed_domains", "domains, separated by commas"),
    "POLICYDESK_ALLOWED_TENANTS": ("allowed_tenants", "Entra tenant ids, separated by commas"),
    "POLICYDESK_SESSION_HOURS": ("session_hours", f"a number of hours above 0, up to {MOST_SESSION_HOURS}"),
    "POLICYDESK_BEHIND_PROXY": ("behind_proxy", "on or off"),
    "POLICYDESK_RETENTION_DAYS": ("retention_days", "a whole number of days from 1 to 36500"),
    "POLICYDESK_QUESTIONS_A_MINUTE": ("questions_a_minute", "a whole number, 1 or more"),
    "POLICYDESK_RUNS_AT_ONCE": ("runs_at_once", "a whole number, 1 or more"),
    "POLICYDESK_DATABASE_URL": ("database_url", "a SQLAlchemy URL"),
}


@cache
def _models_that_fit() -> str:
    import psutil

    return "on" if psutil.virtual_memory().total >= ROOM_FOR_LARGE_MODELS else "small"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    home: Path = Field(default_factory=lambda: user_data_path("policydesk", appauthor=False))
    docs: Path | None = None
    sync_from: str = Field(default="", repr=False)
    people_from: str = Field(default="", repr=False)
    sync_minutes: float = Field(default=30, gt=0, le=44640)
    sync_review: bool = False
    model: str = "quotes"
    gemini_key: str = Field(default="", repr=False, pattern=r"^[!-~]*$")
    gemini_url: str = ""  # empty: Google's own
    gemini_notice_read: bool = False  # consent as earlier releases saved it in the home; the database now holds it
    server_url: str = OLLAMA_URL
    server_model: str = ""  # the one last picked there, so that it stays on offer
    server_key: str = Field(default="", repr=False, pattern=r"^[!-~]*$")
    model_timeout: float | None = Field(default=None, gt=0, le=86400)  # seconds of silence. None: the provider's own
    context_window: int | None = Field(default=None, ge=1024)  # None: what the server says
    web: bool = True
    max_steps: int = Field(default=5, ge=1, le=100)
    search_first: bool | None = None  # None: on for an OpenAI-compatible server only
    trust_model: bool | None = None  # None: on for Gemini and hosted servers, off for one on the local network
    trusted_models: dict[str, bool] = {}  # by `model_at`: what HR chose after a test, in place of that default
    local_models: str = Field(default_factory=_models_that_fit)  # "on", "small", "off" or a folder
    hr_contact: str = ""
    time_zone: str = ""  # empty: this computer's
    # These six are set on the Settings page alone. Empty: the app's own words.
    company_name: str = ""
    harassment_reply: str = ""
    violence_reply: str = ""
    self_harm_reply: str = ""
    reporting_section: str = ""  # as HR confirmed it, by `section_key`. Empty: the app's own choice
    support_section: str = ""
    smtp_url: str = Field(default="", repr=False)
    mail_from: str = Field(default="", pattern=r"^([^\r\n]*[^\s@<]@[^\s@]+)?$")
    public_url: str = "http://localhost:8501"
    traces_url: str = Field(default="", repr=False)
    traces_text: bool = False
    slack_bot_key: str = Field(default="", repr=False, pattern=r"^(xoxb-[!-~]+)?$")
    slack_app_key: str = Field(default="", repr=False, pattern=r"^(xapp-[!-~]+)?$")
    teams_client_id: str = Field(default="", pattern=f"^({ENTRA_ID})?$")
    teams_tenant_id: str = Field(default="", pattern=f"^({ENTRA_ID})?$")
    teams_key: str = Field(default="", repr=False)
    report_template: Path | None = None
    hr_emails: str = ""
    hr_groups: str = ""
    group_claim: str = "groups"
    office_claim: str = "office"
    allowed_domains: str = ""
    allowed_tenants: str = Field(default="", pattern=f"^({ENTRA_ID}[,; ]*)*$")
    session_hours: float = Field(default=12, gt=0, le=MOST_SESSION_HOURS)
    behind_proxy: bool = False
    retention_days: int | None = Field(default=None, ge=1, le=36500)
    questions_a_minute: int = Field(default=10, ge=1)
    runs_at_once: int = Field(default=50, ge=1)
    database_url: str = Field(default="", repr=False)
    # The fields set outside the app, which it therefore cannot change, each with where it was set.
    set_outside: dict[str, str] = {}

    @field_validator("home", "docs", "report_template")
    @classmethod
    def _absolute(cls, folder: Path | None) -> Path | None:
        return folder.expanduser().absolute() if folder else None

    @field_validator("sync_from", "people_from")
    @classmethod
    def _from_home(cls, source: str) -> str:
        return str(Path(source).expanduser()) if source.startswith(("~/", "~\\")) else source

    @field_validator("local_models")
    @classmethod
    def _switch_or_folder(cls, text: str) -> str:
        if text.lower() in ("on", "true", "yes", "1"):
            return "on"
        if text.lower() == "small":
            return "small"
        if text.lower() in ("off", "false", "no", "0"):
            return "off"
        folder = os.path.expanduser(text)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
        if not os.path.isdir(folder):  # noqa: PTH112
            raise ValueError("not a folder")
        return str(Path(folder).absolute())

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name and name.lower() not in _time_zones():
            raise ValueError("unknown time zone")
        return name and _time_zones()[name.lower()]

    @field_validator("model")
    @classmethod
    def _known_provider(cls, model: str) -> str:
        provider, colon, name = model.partition(":")
        provider = provider.lower()
        if provider not in ("quotes", "gemini", "openai") or (colon and (provider == "quotes" or not name.strip())):
            raise ValueError("unknown model")
        return provider + colon + name.strip()

    @field_validator("smtp_url")
    @classmethod
    def _mail_server(cls, url: str) -> str:
        parts = urlsplit(url)
        if url and (parts.scheme not in ("smtp", "smtps") or not parts.hostname or parts.port == 0):
            raise ValueError("not a mail server")
        return url

    @field_validator("gemini_url", "server_url", "public_url", "traces_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
            raise ValueError("not an address")
        return url.rstrip("/")

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def model_name(self) -> str:
        """Empty in quote mode, and for a server whose first chat model is to be used."""
        return self.model.partition(":")[2] or (DEFAULT_GEMINI_MODEL if self.provider == "gemini" else "")

    @property
    def model_at(self) -> str:
        """The model with its server, as two servers may use one name."""
        return f"{self.model_name} at {self.server_url if self.provider == 'openai' else self.provider}"

    @property
    def searches_first(self) -> bool:
        return self.provider == "openai" if self.search_first is None else self.search_first

    @property
    def own_replies(self) -> dict[str, str]:
        """HR's words for each kind of harm."""
        return {"harassment": self.harassment_reply, "violence": self.violence_reply, "self_harm": self.self_harm_reply}

    @property
    def store_url(self) -> str:
        return self.database_url or f"sqlite:///{quote((self.home / 'runs.db').as_posix(), safe='/:')}"

    def changed(self, **changes: Any) -> "Settings":
        """A checked copy with some fields replaced."""
        return _checked({**self.model_dump(), **changes})

    def hide_keys(self, text: str) -> str:
        for key in self._keys():
            text = text.replace(key, "[key hidden]")
        return text

    def hide_keys_so_far(self, text: str) -> str:
        """For text that is still being written: an end that may become a key is held back."""
        text = self.hide_keys(text)
        begun = [size for key in self._keys() for size in range(1, len(key)) if text.endswith(key[:size])]
        return text[: -max(begun)] if begun else text

    def _keys(self) -> list[str]:
        # Servers that want no key are given stand-ins like "x" or "none", which are also ordinary words.
        keys = (self.gemini_key, self.server_key, self.slack_bot_key, self.slack_app_key, self.teams_key)
        return [key for key in keys if len(key) >= 8]


def load_settings(environ: Mapping[str, str] | None = None, **overrides: Any) -> Settings:
    """Read the environment, .env, .streamlit/secrets.toml and what the app saved; the earlier wins."""
    values: dict[str, Any] = {}
    places: dict[str, str] = {}
    for place, layer in _layers(os.environ if environ is None else environ):
        _refuse_unknown(place, layer)
        for name, (field, _) in NAMES.items():
            if field not in values and (text := _as_text(layer.get(name, ""))):
                values[field], places[field] = text, f"{name} in {place}"
    values |= {field: value for field, value in overrides.items() if value is not None}
    if overrides.get("docs"):
        values.pop("sync_from", None)
    if url := values.pop("base_url", ""):
        field = _owner_of(url, values.get("model", ""))
        values[field], places[field] = url, places.pop("base_url")

    home = _checked({"home": values["home"]}).home if "home" in values else Settings().home
    values = _read_saved(home) | values
    values.setdefault("model", "gemini" if values.get("gemini_key") else "quotes")
    # Other programs read GOOGLE_API_KEY too, so it chooses nothing, and yields to a key that is meant for this one.
    google_key, place = values.pop("google_key", ""), places.pop("google_key", "")
    if google_key and not values.get("gemini_key") and values["model"].lower().startswith("gemini"):
        values["gemini_key"], places["gemini_key"] = google_key, place
    return _checked({**values, "set_outside": places})


def save_settings(settings: Settings, **changes: Any) -> None:
    """Remember choices made in the app. None forgets one."""
    settings.changed(**{field: value for field, value in changes.items() if value is not None})
    saved = {field: value for field, value in (_read_saved(settings.home) | changes).items() if value is not None}
    try:
        settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        # A temporary file is readable by its owner alone, and a crash leaves the old settings whole.
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=settings.home, delete=False) as file:
            json.dump(saved, file, indent=2)
        Path(file.name).replace(settings.home / SAVED_FILE)
    except OSError as error:
        raise SettingsError(
            f"The settings could not be saved in {settings.home}: {error.strerror}. "
            "Check that the disk has room and that you may write there."
        ) from error


def sign_in_section() -> dict[str, Any]:
    """The [auth] section of secrets.toml, from the places where Streamlit looks. Empty without sign-in."""
    folders = (Path(__file__).resolve().parent.parent, Path(), Path.home())
    return next((section for folder in folders if (section := _read_secrets(folder).get("auth"))), {})


def require_limited_sign_in(settings: Settings) -> None:
    """Raise SettingsError if everyone with a Google account could sign in."""
    section = {} if settings.behind_proxy else sign_in_section()
    providers = [section, *(each for each in section.values() if isinstance(each, dict))]
    hosts = {urlsplit(str(each.get("server_metadata_url", ""))).hostname for each in providers}
    if "accounts.google.com" in hosts and not settings.allowed_domains.strip(",; "):
        raise SettingsError(OPEN_TO_GOOGLE)


def require_extra(extra: str, module: str, why: str) -> None:
    """Raise SettingsError, saying what to install, if an optional part's library is missing."""
    if not find_spec(module):
        raise missing_extra(extra, why)


def missing_extra(extra: str, why: str) -> SettingsError:
    install = f'In Policy Desk\'s folder and environment, run: pip install ".[{extra}]"'
    return SettingsError(f"{why}, but its library is not installed. {install}")


def chat_apps_set(settings: Settings) -> list[str]:
    """Return "slack" and "teams", as far as they are set. Raise SettingsError if one lacks a setting or its library."""
    wanted = []
    for extra, module in CHAT_APPS.items():
        values = {name: getattr(settings, field) for name, (field, _) in NAMES.items() if field.startswith(extra)}
        if given := next((name for name, value in values.items() if value), ""):
            if missing := [name for name, value in values.items() if not value]:
                raise SettingsError(f"{given} is set, so {extra.title()} also needs {' and '.join(missing)}.")
            require_extra(extra, module, f"{given} is set")
            wanted.append(extra)
    return wanted


def public_hosts(settings: Settings) -> list[str]:
    """Return the host names at which people open the app: the public address's and the sign-in's."""
    urls = (settings.public_url, str(sign_in_section().get("redirect_uri", "")))
    return [host for url in urls if (host := urlsplit(url).hostname)]


@cache
def _time_zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _as_text(value: object) -> str:
    """secrets.toml may hold a list."""
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value).strip()


def _owner_of(url: str, model: str) -> str:
    """The address belongs to one provider, so switching model never sends a key to the other's server."""
    provider = model.partition(":")[0].lower()
    if provider not in ("gemini", "openai"):
        provider = "openai" if url.rstrip("/").endswith("/v1") else "gemini"
    return "gemini_url" if provider == "gemini" else "server_url"


def _layers(environ: Mapping[str, str]) -> list[tuple[str, Mapping[str, Any]]]:
    dotenv = dotenv_values(stream=StringIO(_read_text(Path(".env"))), interpolate=False)
    return [
        ("the environment", environ),
        (".env", {name: value or "" for name, value in dotenv.items()}),
        (".streamlit/secrets.toml", _read_secrets(Path())),
    ]


def _read_secrets(folder: Path) -> dict[str, Any]:
    path = folder / ".streamlit" / "secrets.toml"
    try:
        secrets = tomllib.loads(_read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f'{path} cannot be read: {error}. Write each setting as NAME = "value".') from None
    # TOML puts every line after [auth] inside it, where a limit on who may sign in would be ignored in silence.
    for section, names in secrets.items():
        if isinstance(names, dict) and (misplaced := next((name for name in names if name in NAMES), "")):
            raise SettingsError(f"{misplaced} in {path} stands under [{section}]. Move it to the top of the file.")
    return secrets


_decoded = lru_cache(maxsize=8)(decode)  # the files are read for every page


def _read_text(path: Path) -> str:
    try:
        return _decoded(path.read_bytes()) if path.is_file() else ""
    except UnreadableDocument as error:
        raise SettingsError(f"{path} cannot be read. {error}") from None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None


def _read_saved(home: Path) -> dict[str, Any]:
    path = home / SAVED_FILE
    try:
        saved = json.loads(_read_text(path) or "{}")
        Settings.model_validate(saved)
    except ValueError:
        raise SettingsError(f"{path} is damaged. Delete it, then connect your model again in the app.") from None
    return saved


def _refuse_unknown(place: str, layer: Mapping[str, Any]) -> None:
    for name in layer:
        if name.startswith("POLICYDESK_") and name not in NAMES:
            nearest = get_close_matches(name, NAMES, n=1, cutoff=0)[0]
            raise SettingsError(f"{name} in {place} is not a setting. Did you mean {nearest}? Correct or remove it.")


def _checked(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][0])
        shared_field = "base_url" if field in ("gemini_url", "server_url") else field
        wanted = next((takes for known, takes in NAMES.values() if known == shared_field), "left out")
        name = values.get("set_outside", {}).get(field) or f"The {field.replace('_', ' ').replace('url', 'address')}"
        # Keys and addresses can hold secrets, so they are never repeated.
        given = "" if field.endswith(("_key", "_url", "_id")) else f", not “{str(values[field])[:80]}”"
        raise SettingsError(f"{name} must be {wanted}{given}. Correct it and try again.") from None
