"""The settings at the top of a Markdown file, in YAML or TOML."""

import re
import tomllib

import yaml

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.{0,50000}?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
FIRST_SETTING = re.compile(r"^(?!#)\S.*", re.MULTILINE)
SETTING = re.compile(r"^(\w[\w -]*)[:=](.*)", re.MULTILINE)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Keys are in lower case. Text between two rules is front matter only if it starts with a setting."""
    front = FRONT_MATTER.match(text)
    first = FIRST_SETTING.search(front[2]) if front else None
    if (
        not front
        or not first
        or not SETTING.match(first[0])
        or first[0].partition(":")[0].partition("=")[0].count(" ") > 2
    ):
        return {}, text
    try:
        # This loader leaves every value as text, so "no" and "1.10" stay as typed.
        settings = tomllib.loads(front[2]) if front[1] == "+++" else yaml.load(front[2], yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        settings = {key: value.strip().strip("\"'") for key, value in SETTING.findall(front[2])}
    texts = {key.strip().lower(): _text(value) for key, value in settings.items()}
    return {key: value for key, value in texts.items() if value}, text[front.end() :]


def _text(value: object) -> str:
    values = value if isinstance(value, list) else [value]
    return ", ".join(" ".join(str(each).split()) for each in values if not isinstance(each, dict | list))
