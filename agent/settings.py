"""Every setting, and the one place that reads them."""

import json
import os
import re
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
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from agent.errors import SettingsError
from rag.decoding import decode
from rag.documents import UnreadableDocument

DEFAULT_GEMINI_MODEL = "gemini-3.5-flash-lite"
OLLAMA_URL = "http://localhost:11434/v1"
OWN_URL = "http://localhost:8501"
ROOM_FOR_LARGE_MODELS = 7.5e9  # bytes; a computer sold with 8 GB reports a little less
SAVED_FILE = "settings.json"
MOST_SESSION_HOURS = 720  # as long as Streamlit's cookie lasts
CHAT_APPS = {"slack": "slack_sdk", "teams": "microsoft_teams"}  # each extra, with its module
ENTRA_ID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
OPEN_TO_GOOGLE = (
    "With this sign-in, anyone with a Google account could come in. Name your company's domains at the top of "
    '.streamlit/secrets.toml, as in POLICYDESK_ALLOWED_DOMAINS = "example.com".'
)
_ON_OFF = "on or off"
_SWITCH = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}
_A_KEY, _KEY = "a key, with no spaces or accented letters", r"^[!-~]*$"
_AN_ADDRESS = "an address such as http://localhost:11434/v1"


def _setting(default: object, takes: str, name: str = "", **rules: Any) -> Any:
    """Declare a field that can be set outside the app, as `name` or else as POLICYDESK_ and its own in capitals."""
    return Field(default, title=name, description=takes, **rules)


def _secret(takes: str, name: str = "", **rules: Any) -> Any:
    return _setting("", takes, name, repr=False, **rules)


@cache
def _models_that_fit() -> str:
    import psutil

    return "on" if psutil.virtual_memory().total >= ROOM_FOR_LARGE_MODELS else "small"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    home: Path = Field(default_factory=lambda: user_data_path("policydesk", appauthor=False), description="a folder")
    docs: Path | None = _setting(None, "a folder")
    sync_from: str = _secret("a place as rclone names it, such as drive:HR/Policies")
    people_from: str = _secret("a file as rclone names it, such as drive:HR/people.xlsx")
    sync_minutes: float = _setting(30, "a number of minutes above 0, up to 44640", gt=0, le=44640)
    sync_review: bool = _setting(False, _ON_OFF)
    report_template: Path | None = _setting(None, "a Markdown file")
    database_url: str = _secret("a SQLAlchemy URL")

    model: str = _setting("quotes", "quotes, gemini, gemini:NAME, openai or openai:NAME")
    gemini_key: str = _secret(_A_KEY, "GEMINI_API_KEY", pattern=_KEY)
    gemini_url: str = ""  # empty: Google's own
    gemini_notice_read: bool = False  # consent as earlier releases saved it in the home; the database now holds it
    server_url: str = OLLAMA_URL
    server_model: str = ""  # the one last picked there, so that it stays on offer
    server_key: str = _secret(_A_KEY, "POLICYDESK_API_KEY", pattern=_KEY)
    # Of silence. None: the provider's own.
    model_timeout: float | None = _setting(None, "a number of seconds above 0, up to 86400", gt=0, le=86400)
    context_window: int | None = _setting(None, "a whole number of tokens, 1024 or more", ge=1024)  # None: the server's
    web: bool = _setting(True, _ON_OFF)
    max_steps: int = _setting(5, "a whole number from 1 to 100", ge=1, le=100)
    search_first: bool | None = _setting(None, _ON_OFF)  # None: on for an OpenAI-compatible server only
    trust_model: bool | None = _setting(None, _ON_OFF)  # None: on, except for a server on the local network
    trusted_models: dict[str, bool] = {}  # by `model_at`: what HR chose after a test, in place of that default
    local_models: str = Field(default_factory=_models_that_fit, description="on, small, off or a folder that exists")

    hr_contact: str = _setting("", "a name, an address or a phone number")
    time_zone: str = _setting("", "a time zone such as Asia/Bangkok or Europe/London")  # empty: this computer's
    # These six are set on the Settings page alone. Empty: the app's own words.
    company_name: str = ""
    harassment_reply: str = ""
    violence_reply: str = ""
    self_harm_reply: str = ""
    reporting_section: str = ""  # as HR confirmed it, by `section_key`. Empty: the app's own choice
    support_section: str = ""

    smtp_url: str = _secret("an address such as smtp://name:password@mail.example.com:587, or smtps://…")
    mail_from: str = _setting("", "an email address", pattern=r"^([^\r\n]*[^\s@<]@[^\s@]+)?$")
    public_url: str = _setting(OWN_URL, "the address at which people open the app, such as https://hr.example.com")
    traces_url: str = _secret("an OTLP/HTTP address such as http://localhost:6006/v1/traces")
    traces_text: bool = _setting(False, _ON_OFF)
    slack_bot_key: str = _secret(
        "the Slack app's bot token, which starts with xoxb-", "POLICYDESK_SLACK_BOT_TOKEN", pattern=r"^(xoxb-[!-~]+)?$"
    )
    slack_app_key: str = _secret(
        "the Slack app's app-level token, which starts with xapp-",
        "POLICYDESK_SLACK_APP_TOKEN",
        pattern=r"^(xapp-[!-~]+)?$",
    )
    teams_client_id: str = _setting("", "the bot's application (client) id", pattern=f"^({ENTRA_ID})?$")
    teams_tenant_id: str = _setting("", "the company's Entra tenant id", pattern=f"^({ENTRA_ID})?$")
    teams_key: str = _secret("the value of the bot's client secret", "POLICYDESK_TEAMS_SECRET")

    hr_emails: str = _setting("", "email addresses, separated by commas")
    hr_groups: str = _setting("", "group names or ids, separated by commas")
    group_claim: str = _setting("groups", "the name of a claim")
    office_claim: str = _setting("office", "the name of a claim")
    allowed_domains: str = _setting("", "domains, separated by commas")
    allowed_tenants: str = _setting("", "Entra tenant ids, separated by commas", pattern=f"^({ENTRA_ID}[,; ]*)*$")
    session_hours: float = _setting(
        12, f"a number of hours above 0, up to {MOST_SESSION_HOURS}", gt=0, le=MOST_SESSION_HOURS
    )
    behind_proxy: bool = _setting(False, _ON_OFF)
    retention_days: int | None = _setting(None, "a whole number of days from 1 to 36500", ge=1, le=36500)
    questions_a_minute: int = _setting(10, "a whole number, 1 or more", ge=1)
    runs_at_once: int = _setting(50, "a whole number, 1 or more", ge=1)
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
        if (word := _SWITCH.get(text.lower(), text.lower())) in ("on", "small", "off"):
            return word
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

    @field_validator("gemini_url", "server_url", "public_url", "traces_url", "smtp_url")
    @classmethod
    def _address(cls, url: str, about: ValidationInfo) -> str:
        parts, schemes = urlsplit(url), ("smtp", "smtps") if about.field_name == "smtp_url" else ("http", "https")
        if url and (parts.scheme not in schemes or not parts.hostname or parts.port == 0):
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
    def hr_mailboxes(self) -> list[str]:
        """A group has no address, so then the HR contact's is used."""
        words = self.hr_contact.removeprefix("mailto:").split()
        return sorted(listed(self.hr_emails)) or [word.strip("<>()[],;.") for word in words if "@" in word[1:]]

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


_TAKES = {field: info.description for field, info in Settings.model_fields.items() if info.description}
# Each setting's name, with its field. For the last two, `load_settings` chooses the field.
NAMES = {Settings.model_fields[field].title or f"POLICYDESK_{field.upper()}": field for field in _TAKES}
NAMES |= {"GOOGLE_API_KEY": "google_key", "POLICYDESK_BASE_URL": "base_url"}


def load_settings(environ: Mapping[str, str] | None = None, **overrides: Any) -> Settings:
    """Read the environment, .env, .streamlit/secrets.toml and what the app saved; the earlier wins."""
    values: dict[str, Any] = {}
    places: dict[str, str] = {}
    layers: dict[str, Mapping[str, Any]] = {
        "the environment": os.environ if environ is None else environ,
        ".env": dotenv_values(stream=StringIO(_read_text(Path(".env"))), interpolate=False),
        ".streamlit/secrets.toml": _read_secrets(Path()),
    }
    for place, layer in layers.items():
        if unknown := next((name for name in layer if name.startswith("POLICYDESK_") and name not in NAMES), ""):
            nearest = get_close_matches(unknown, NAMES, n=1, cutoff=0)[0]
            raise SettingsError(f"{unknown} in {place} is not a setting. Did you mean {nearest}? Correct or remove it.")
        for name, field in NAMES.items():
            if field not in values and (text := _as_text(layer.get(name))):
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
        values = {name: getattr(settings, field) for name, field in NAMES.items() if field.startswith(extra)}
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


def listed(value: object, separators: str = ",; ") -> set[str]:
    """Return the items in lower case. A sign-in's claim is a list; a setting or a proxy's header is one line."""
    parts = value if isinstance(value, list | tuple) else re.split(f"[{separators}]", str(value or ""))
    return {str(part).strip().lower() for part in parts} - {""}


@cache
def _time_zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _as_text(value: object) -> str:
    """secrets.toml may hold a list, and .env a name with no value."""
    return ", ".join(map(str, value)) if isinstance(value, list) else str("" if value is None else value).strip()


def _owner_of(url: str, model: str) -> str:
    """The address belongs to one provider, so switching model never sends a key to the other's server."""
    provider = model.partition(":")[0].lower()
    if provider not in ("gemini", "openai"):
        provider = "openai" if url.rstrip("/").endswith("/v1") else "gemini"
    return "gemini_url" if provider == "gemini" else "server_url"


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


def _checked(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][0])
        wanted = _AN_ADDRESS if field in ("gemini_url", "server_url") else _TAKES.get(field, "left out")
        name = values.get("set_outside", {}).get(field) or f"The {field.replace('_', ' ').replace('url', 'address')}"
        # Keys and addresses can hold secrets, so they are never repeated.
        given = "" if field.endswith(("_key", "_url", "_id")) else f", not “{str(values[field])[:80]}”"
        raise SettingsError(f"{name} must be {wanted}{given}. Correct it and try again.") from None
