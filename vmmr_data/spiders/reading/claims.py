"""What one part of a page says about its vehicle."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from vmmr_data.spiders.reading.state import plain_text
from vmmr_data.spiders.reading.words import label

FROM_PROFILE = "profile"

_NAME_KEYS = ("key", "tag", "name", "label", "title", "code", "id", "type")
_VALUE_KEYS = (
    "value_label", "displayValue", "formattedValue", "localizedValue", "valueName", "value",
    "values", "text", "data",
)  # fmt: skip


class Claim(NamedTuple):
    field: str
    """One of the labels of words.toml, or "bare_year" for a date that has none."""
    value: str
    origin: str


def object_claims(data: dict[str, Any], origin: str) -> Iterator[Claim]:
    """What an object says by its own keys, and in arrays such as [{"label": .., "value": ..}]."""
    for key, value in data.items():
        field = label(key)
        if field and (text := plain_text(_pair_value(value) or value)):
            yield Claim(field, text, f"{origin}: {key}")
        elif isinstance(value, list):
            for pair in value:
                if claim := _pair_claim(pair, f"{origin}: {key[:40]}"):
                    yield claim


def _pair_claim(pair: Any, origin: str) -> Claim | None:
    if not isinstance(pair, dict) or not (text := plain_text(_pair_value(pair))):
        return None
    for key in _NAME_KEYS:
        if isinstance(name := pair.get(key), str) and (field := label(name)):
            return Claim(field, text, f'{origin} "{name}"')
    return None


def _pair_value(pair: Any) -> Any:
    """The value of {"label": "Make", "value": "Ford"}, but not of {"label": "Ford", "value": 9}."""
    if not isinstance(pair, dict):
        return None
    value = next((pair[key] for key in _VALUE_KEYS if pair.get(key)), None)
    is_labelled = value and any(
        isinstance(name := pair.get(key), str) and label(name) for key in _NAME_KEYS
    )
    return value if is_labelled else None
