"""Column and channel names: comparing them, and making them fit into a formula."""

import keyword
import re
import unicodedata
from collections.abc import Iterable, Sequence


def name_key(name: object) -> str:
    """What is left of a name once letter case, accents, spaces and punctuation are set aside."""
    return _identifier(str(name)).lower().replace("_", "")


def safe_names(names: Iterable[object]) -> tuple[str, ...]:
    """A distinct ASCII identifier for each name, whatever their order. Identifiers stay as they are."""
    spelled = [str(name) for name in names]
    wanted = [_identifier(name) for name in spelled]
    safe = list(wanted)
    taken: set[str] = set()
    for place in sorted(range(len(spelled)), key=lambda i: (spelled[i] != wanted[i], spelled[i])):
        copy = 1
        while safe[place] in taken:
            copy += 1
            safe[place] = f"{wanted[place]}_{copy}"
        taken.add(safe[place])
    return tuple(safe)


def match_names(wanted: Iterable[str], found: Sequence[str]) -> list[int | None]:
    """Where each wanted name is among those found: spelled the same, or else the only one like it."""
    exact = {name: place for place, name in enumerate(found)}
    wanted = list(wanted)
    if exact.keys() >= set(wanted):
        return [exact[name] for name in wanted]
    alike: dict[str, int | None] = {}
    for name in exact.keys() - wanted:
        key = name_key(name)
        alike[key] = None if key in alike else exact[name]
    return [exact[name] if name in exact else alike.pop(name_key(name), None) for name in wanted]


def listing(names: Iterable[object], limit: int = 12) -> str:
    """Quoted names for a message, cut short where there are many."""
    quoted = [f'"{name}"' for name in names]
    return ", ".join(quoted[:limit]) + (f" and {len(quoted) - limit} more" if len(quoted) > limit else "")


def _identifier(name: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    spelled = re.sub(r"[^\x00-\x7f]", lambda c: f"u{ord(c[0]):04x}" if c[0].isalnum() else " ", bare)
    word = re.sub(r"\W+", "_", spelled).strip("_") or "channel"
    if word[0].isdigit():
        return f"x{word}"
    return f"{word}_" if keyword.iskeyword(word) else word
