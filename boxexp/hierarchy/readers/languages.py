"""Which of a node's labels is shown. The others still find it."""

from collections.abc import Iterable

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Draft

_UNTAGGED = "und"  # BCP 47's tag for a language that is not known


def nearest_tag(tags: Iterable[str], language: str) -> str | None:
    """The tag itself, or else the plainest of its language: en or en-gb for en-us."""
    alike = [tag for tag in tags if tag.partition("-")[0] == language.partition("-")[0]]
    return language if language in alike else min(alike, default=None)


def choose_labels(draft: Draft, language: str | None) -> None:
    """A node that has no label in `language` keeps the one that it has."""
    if language and (draft.labels or draft.translations):
        tags = sorted({tag for labels in draft.translations.values() for tag in labels})
        fix = f"Give it one of {', '.join(tags)}." if tags else "Its labels name no language, so leave it out."
        require(
            nearest_tag(tags, language), f"{draft.source} has no label in --language {language} (data.language). {fix}"
        )
        for name, labels in draft.translations.items():
            if tag := nearest_tag(labels, language):
                if name in draft.labels and draft.labels[name] not in labels.values():
                    labels[_UNTAGGED] = draft.labels[name]
                draft.labels[name] = labels[tag]
    draft.translations = {
        name: labels for name, labels in draft.translations.items() if set(labels.values()) != {draft.labels.get(name)}
    }
