"""`coursekit homework`: write a sheet's notebook for the class, and the instructor's key."""

import re
from pathlib import Path

from coursekit.commands import Refusal
from coursekit.commands.workspace import back_up, write, writing_in
from coursekit.marking.handout import handout
from coursekit.marking.key import KEY, PRIVATE, Key, read_key
from coursekit.marking.notebook import notebook
from coursekit.marking.protocol import packed
from coursekit.marking.sheet import Unusable, load


def homework(sheet: Path, out: Path, solved_for: str | None = None) -> None:
    """Write the notebook. A key that is already in `out` is kept, and so are its numbers."""
    if not sheet.is_file():
        raise Refusal(
            f"there is no file {sheet}. The course's sheets are in a clone's assessment/."
        )
    try:
        questions = load(sheet.resolve())
        key = read_key(out) if (out / KEY).exists() else Key(str(sheet), questions.title)
        if key.title != questions.title and Path(key.path).name != sheet.name:
            raise Refusal(f"{out} belongs to {key.title!r}. Give each sheet a folder of its own.")
        data = handout(questions, key.secret)
        files = {f"{sheet.stem}.ipynb": notebook(questions, key.secret, data)}
        if solved_for:
            name = re.sub(r"[^\w.@-]", "_", solved_for.strip())
            files[f"solved-{name}.ipynb"] = notebook(questions, key.secret, data, solved_for)
    except Unusable as problem:
        raise Refusal(str(problem)) from None
    state = "kept" if key.editions else "new"
    key.editions[data["edition"]] = packed(data)
    with writing_in(out):
        (out / PRIVATE).mkdir(mode=0o700, exist_ok=True)
        write(out / PRIVATE / ".gitignore", b"*\n")
        write(out / KEY, key.remembering(questions))
        for name, text in files.items():
            if (out / name).exists() and (out / name).read_bytes() != text.encode():
                print(f"The earlier {name} is now {back_up(out / name)}")
            write(out / name, text.encode())
    for name, label in zip(files, ["Hand out only this:", "Model answers:     "]):
        print(label, out / name)
    print(f"Keep to yourself:   {out / KEY} ({state}; marking needs it, so back it up)")
