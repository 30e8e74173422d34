"""`coursekit mark`: from submitted notebooks to marks.csv, feedback and a page on the class."""

from collections import Counter
from pathlib import Path

from tqdm import tqdm

from coursekit.commands import Refusal
from coursekit.commands.workspace import BACKUPS, back_up, write, writing_in
from coursekit.marking import pages
from coursekit.marking.judging import Marker, Script
from coursekit.marking.key import KEY, PRIVATE, read_key
from coursekit.marking.ledger import MARKS, Ledger
from coursekit.marking.protocol import plain_id
from coursekit.marking.sheet import Unusable
from coursekit.marking.submissions import found_in
from coursekit.marking.tables import as_text, read_roster


def mark(folder: Path, submissions: Path, roster: Path | None = None) -> None:
    """Mark every submission. Nothing is written unless all of it can be."""
    try:
        key = read_key(folder)
        marker = Marker(key.sheet(), key)
        own = [folder / name for name in (PRIVATE, MARKS, BACKUPS, pages.FEEDBACK, pages.CLASS)]
        own += [folder / f"{Path(key.path).stem}.ipynb", *([roster] if roster else [])]
        with found_in(submissions, own) as files:
            if not files:
                raise Unusable(f"there are no files in {submissions}.")
            scripts = [marker.mark(*file) for file in tqdm(files.items(), "Marking", unit=" files")]
        ledger = Ledger(folder, marker.columns)
        ledger.restore(scripts)
        ids = Counter(plain_id(script.student) for script in scripts if script.student)
        heading, enrolled = read_roster(roster, ids) if roster else ("", {})
    except Unusable as problem:
        raise Refusal(str(problem)) from None
    named = {}
    for script in scripts:
        student = plain_id(script.student)
        script.flags += ["repeated id"] * (ids[student] > 1)
        script.flags += ["unknown id"] * bool(roster and student and student not in enrolled)
        named[pages.page_name(script, shared=ids[student] > 1)] = script
    absent = [name for student, name in enrolled.items() if student not in ids] if roster else None
    with writing_in(folder):
        _write_marks(folder, ledger.files(scripts) | {KEY: key.remembering(marker.sheet)})
        (folder / pages.FEEDBACK).mkdir(exist_ok=True)
        for page in (folder / pages.FEEDBACK).glob("*.html"):
            if pages.POLICY.encode() in page.read_bytes():  # Ours, from an earlier marking.
                page.unlink()
        for path, script in tqdm(named.items(), "Feedback", unit=" pages"):
            (folder / path).write_bytes(pages.feedback_page(marker, script))
        write(folder / pages.CLASS, pages.class_page(marker, named, absent))
    if not Path(key.path).is_file():
        print(f"{key.path} is not there, so the key's copy of it was used.")
    _report(scripts)
    if absent is not None:
        print(
            as_text(
                f"Not handed in, by the roster's column {heading}: {', '.join(absent) or 'nobody'}"
            )
        )
    for label, path in [("Marks", MARKS), ("Class", pages.CLASS), ("Feedback", pages.FEEDBACK)]:
        print(f"{label + ':':<9} {folder / path}")


def _write_marks(folder: Path, files: dict[Path, bytes]) -> None:
    if (folder / MARKS).exists() and (folder / MARKS).read_bytes() != files[MARKS]:
        back_up(folder / MARKS)
    try:
        for path, content in files.items():
            write(folder / path, content)
    except PermissionError:
        raise Refusal(
            f"cannot replace {folder / path}. If a spreadsheet has it open, close it."
        ) from None


def _report(scripts: list[Script]) -> None:
    flagged = [(script.file, flags) for script in scripts if (flags := pages.needs_a_look(script))]
    waiting = sum(script.is_waiting for script in scripts)
    print(f"Submissions: {len(scripts)}. Flagged: {len(flagged)}. To mark by hand: {waiting}.")
    for file, flags in flagged:
        print(" ", as_text(f"{file}: {'; '.join(flags)}")[:300])
