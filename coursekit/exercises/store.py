"""A student's progress, kept in `.coursekit/progress/` in the working folder.

Each achievement, such as 3 of an exercise's 4 parts, is a small file that is written once. So
kernels need no lock and cannot undo each other's work, and damage costs one achievement at most.
"""

import contextlib
import json
import os
import tempfile
import uuid
from pathlib import Path

from coursekit.exercises.cells import shell

VERSION = 1

Score = tuple[int, int]

# What this kernel has seen, which stands in for a store that cannot be written.
latest: dict[str, str] = {}
_unsaved: dict[str, Score] = {}


def folder() -> Path | None:
    """Return where progress is kept, or None where it must not be."""
    start = Path(getattr(shell(), "starting_dir", None) or Path.cwd()).resolve()
    if _holds_masters(start):
        return None
    working = start
    for place in start, *start.parents:
        if _holds_masters(place):
            break
        if (place / ".coursekit").is_dir():
            working = place
            break
    # pytest, and so nbval, marks the environment. Their outputs must not depend on real work.
    scratch = working.is_relative_to(Path(tempfile.gettempdir()).resolve())
    if "PYTEST_VERSION" in os.environ and not scratch:
        return None
    return working / ".coursekit" / "progress"


def _holds_masters(place: Path) -> bool:
    """Return whether a folder is the course's own checkout, or has its master notebooks."""
    package = Path(__file__).resolve().parents[1]
    sources = [place / "src" / "00_start_here.md", place / "notebooks" / "src" / "00_start_here.md"]
    return place == package / "notebooks" or any(source.exists() for source in sources)


def note(name: str, status: str, right: int, parts: int) -> None:
    """Remember a verdict. Whatever goes wrong with the store, the check goes on."""
    latest[name] = status
    if not right:
        return
    with contextlib.suppress(OSError):
        if place := folder():
            _write(place, {"version": VERSION, "exercise": name, "right": right, "parts": parts})
            return
    _unsaved[name] = max(_unsaved.get(name, (0, 1)), (right, parts), key=_share)


def _write(place: Path, fact: dict[str, object]) -> None:
    place.mkdir(parents=True, exist_ok=True)
    draft = place / f"{uuid.uuid4().hex}.tmp"
    try:
        draft.write_text(json.dumps(fact), "utf-8")
        draft.replace(place / "{exercise}.{right}-of-{parts}.json".format(**fact))
    finally:
        draft.unlink(missing_ok=True)


def best() -> dict[str, Score]:
    """Return, for each exercise, the most parts that were ever right together, and of how many."""
    scores, files = dict(_unsaved), []
    with contextlib.suppress(OSError):
        files = sorted(place.glob("*.json")) if (place := folder()) else []
    for file in files:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            fact = json.loads(file.read_bytes())
            name, score = fact["exercise"], (fact["right"], fact["parts"])
            whole = all(type(count) is int for count in score)
            if fact["version"] == VERSION and whole and 0 < score[0] <= score[1]:
                scores[name] = max(scores.get(name, score), score, key=_share)
    return scores


def _share(score: Score) -> float:
    return score[0] / score[1]
