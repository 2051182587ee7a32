"""Overrides as a user types them."""

import os

from hydra.core.override_parser.types import Quote, QuotedString

from boxexp.config.settings import is_path_key, key_of

_COLUMN_KEYS = [
    f"data.{key}" for key in ("child", "parent", "path_column", "code", "label", "definition", "synonyms", "sheet")
]
_WHOLE_KEYS = ("hydra.run.dir", "hydra.sweep.dir", "data.levels")  # whose commas never separate a sweep's values
_OTHER_KEYS = [f"data.{key}" for key in ("subtree", "separator", "relation", "no_parent", "parent_separator")]
_TEXT_KEYS = {*_COLUMN_KEYS, *_WHOLE_KEYS, *_OTHER_KEYS}


def is_for_hydra(override: str) -> bool:
    return override.lstrip("+").startswith("hydra")


def quoted(text: str) -> str:
    """As the value of an override, whatever symbols it holds."""
    return QuotedString(text, Quote.single).with_quotes()


def quote_override(override: str, sweeping: bool = False) -> str:
    """Makes a path, or other text, safe from Hydra's grammar. In a sweep, commas still separate values."""
    written, _, value = override.partition("=")
    key = key_of(override)
    is_text = key in _TEXT_KEYS or is_path_key(key)
    plain = is_text and value not in ("", "null") and value[0] not in "'\"" and "${" not in value
    if not plain or (value.isdecimal() and key in _COLUMN_KEYS) or (key == "data.levels" and value[0] == "["):
        return override
    value = os.path.expanduser(value) if value.startswith("~/") else value  # noqa: PTH111
    whole = not sweeping or key in _WHOLE_KEYS or value == "," or os.path.exists(value)  # noqa: PTH110
    values = [value] if whole else value.split(",")
    return f"{written}={','.join(v if v == 'null' else quoted(v) for v in values)}"
