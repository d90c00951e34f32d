"""The YAML of a project's settings, a file's front matter and a cell's options."""

import yaml

# {key in the YAML: field of a manuscript}
_ABOUT = {
    "title": "title",
    "author": "authors",
    "authors": "authors",
    "subject": "subject",
    "lang": "language",
    "language": "language",
    "license": "licence",
    "licence": "licence",
    "rights": "licence",
}
_ADDRESSES = ("site-url", "url", "repo-url", "github")
Settings = dict[str, object]


def parse_settings(text: str) -> Settings:
    """Builds only texts, lists and dicts. Raises ValueError, with the place, for broken YAML."""
    try:
        return mapping(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from error


def mapping(value: object) -> Settings:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[object]:
    """A value that may be a list, or one item of it."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def as_text(value: object) -> str:
    """The value may be a text, or a list of texts or of things with a `name`."""
    names = []
    for item in sequence(value):
        fields = mapping(item)
        name = fields.get("name") or fields.get("content") or fields.get("text") or fields.get("id") or item
        if isinstance(name, str):
            names.append(name)
    return ", ".join(names)


def is_off(value: object) -> bool:
    """Whether YAML or R says no."""
    return as_text(value).lower() in ("false", "f", "no")


def about_book(settings: Settings) -> dict[str, str]:
    """{field of a manuscript: what the settings say}"""
    about = {}
    for key, value in settings.items():
        if key.lower() in _ABOUT and as_text(value):
            about[_ABOUT[key.lower()]] = as_text(value)
    for key in _ADDRESSES:
        if as_text(settings.get(key)).startswith(("https://", "http://")):
            about.setdefault("source_url", as_text(settings[key]))
    return about


def texts_by_name(value: object) -> dict[str, str]:
    """The plain values of a mapping, such as a project's variables."""
    return {name: text for name, text in mapping(value).items() if isinstance(text, str)}


def macros(value: object) -> dict[str, str]:
    """TeX macros, as MyST and MathJax are given them: a text, a list that begins with one, or one under `macro`."""
    found = {}
    for name, definition in mapping(value).items():
        parts = sequence(mapping(definition).get("macro", definition))
        found[name.lstrip("\\")] = as_text(parts[:1])
    return found
