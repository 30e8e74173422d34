"""Students install the wheel, so it must hold nothing of the sheets."""

import subprocess
import sys
import zipfile
from pathlib import Path

from coursekit.marking.sheet import load
from tools import ROOT


def test_the_wheel_holds_the_marker_but_no_sheet_or_model_answer(tmp_path):
    subprocess.run(["git", "clone", "-q", ROOT, tmp_path / "clone"], check=True)
    build = [Path(sys.executable).with_name("uv"), "build", "--wheel", "--python", sys.executable]
    subprocess.run([*build, "--out-dir", tmp_path, tmp_path / "clone"], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
        content = b"".join(map(wheel.read, names)).decode(errors="replace")
    assert "coursekit/marking/student.py" in names
    assert "\nQUESTIONS = " not in content
    for path in (ROOT / "assessment").glob("[!_]*.py"):
        assert not any(path.stem in name for name in names)
        sheet = load(path)
        for number in range(1, len(sheet.questions) + 1):
            for part in sheet.draw("test", number, 0).parts:
                for answer in filter(None, [part.solution, getattr(part.question, "model", "")]):
                    assert len(answer) < 60 or answer[:60] not in content, (path.name, part.name)
