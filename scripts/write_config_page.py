"""Writes docs/config.md from the yamls, so that the two cannot differ."""

import re
from pathlib import Path

from boxexp.config.composition import CONFIGS, options

PAGE = Path(__file__).parents[1] / "docs" / "config.md"
GROUPS = """task data geometry parameterization intersection volume regularizer encoder head objective initializer
    optimizer mining directions metrics callbacks trainer logger"""
INTRODUCTION = """# Configuration

This page lists the top-level keys and those of each [component](components.md), with their defaults before an
experiment changes them. `boxexp train experiment=NAME --cfg job` prints all the values that an experiment has.
A key is typed after its group, as in `optimizer.lr=0.1`, apart from those of `task`, which are typed as shown.
A key that recurs with the same meaning is explained only the first time.

Three sets of keys are described elsewhere: the `data` keys that say [how to read a hierarchy file](files.md#flags),
[Lightning's other arguments](training.md#trainer-options) under `trainer`, and those of
[searches and launchers](sweeps.md) under `hydra`.
"""
_PLUMBING = r"^(# @package.*|defaults:(\n +- .*)+|(task|figure):| *_\w+_:.*|\{\})\n"
_PASSED_ON = r"^((\w+): \$\{\2\}(  # these two.*)?|sources: \[\w+\])\n"  # which the top level or the choice itself sets
_READER_KEYS = r"^ *# How to read data\..*\n(.+\n)*"


def _keys(group: str, name: str) -> str:
    """The yaml's keys with their comments, or nothing if it has only comments."""
    text = (CONFIGS / group / f"{name}.yaml").read_text("utf-8")
    for pattern in (_PLUMBING, _PASSED_ON, _READER_KEYS):
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    if "\ndata:\n" in text:  # the other files of this group are not nested
        text = re.sub(r"^(data:\n|  )", "", text, flags=re.MULTILINE)
    return text.strip() if re.search(r"^ *\w+:", text, re.MULTILINE) else ""


def _explained_once(text: str) -> str:
    lines, seen = [], set()
    for line in text.split("\n"):
        setting, _, comment = line.partition("  # ")
        meaning = setting.partition(":")[0].strip(), comment
        lines.append(setting if meaning in seen else line)
        seen.add(meaning)
    return "\n".join(lines)


def page() -> str:
    top = (CONFIGS / "config.yaml").read_text("utf-8")
    top = re.sub(_PLUMBING, "", top[top.index("seed:") : top.index("hydra:")], flags=re.MULTILINE)
    parts = [INTRODUCTION, "## Top level\n", f"```yaml\n{top.strip()}\n```\n"]
    for group in GROUPS.split():
        keys = {name: _keys(group, name) for name in options(group)}
        parts.append(f"## {group}\n")
        parts += [f"`{group}={name}`\n\n```yaml\n{text}\n```\n" for name, text in keys.items() if text]
        if bare := [f"`{name}`" for name, text in keys.items() if not text]:
            parts.append(f"With no keys: {', '.join(bare)}.\n")
    return _explained_once("\n".join(parts))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
