"""The `coursekit` command."""

import argparse
import io
import os
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

FOLDER = "my-course"
# -P, or in a clone's folder Python would run that copy instead of the installed one.
COURSEKIT = [sys.executable, "-P", "-m", "coursekit"]
WARM = [sys.executable, "-P", "-m", "coursekit.commands.warm"]


class Refusal(Exception):
    """A command cannot go on. The message gives the cause and the cure."""


def as_typed(*arguments: object) -> str:
    """Return a `coursekit` command that works in any folder, whether or not it is on the PATH."""
    words = [*COURSEKIT, *map(str, arguments)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def port(text: str) -> int:
    """Return the number of a port. Jupyter would take any, and print an address that is dead."""
    if not 0 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError(f"there is no port {text}. The highest is 65535.")
    return int(text)


def parser() -> argparse.ArgumentParser:
    """Return the parser. Each subcommand is a function in the module of the same name."""
    top = argparse.ArgumentParser(prog="coursekit", description="Work through or teach the course.")
    commands = top.add_subparsers(dest="command", required=True)
    start = commands.add_parser("start", help="copy the lectures to a folder and open JupyterLab")
    update = commands.add_parser("update", help="renew a lecture, keeping your answers")
    present = commands.add_parser("present", help="show a lecture, or any notebook, as slides")
    doctor = commands.add_parser("doctor", help="check that this computer is ready for class")
    update.add_argument("lecture", type=int, help="the lecture's number")
    present.add_argument("lecture", help="a lecture's number, or the path of any notebook")
    folder = f"the working folder (default: {FOLDER})"
    start.add_argument("folder", type=Path, nargs="?", help=folder)
    update.add_argument("folder", type=Path, nargs="?", help=f"{folder}, or the notebook itself")
    for command in (start, present):
        command.add_argument(
            "--no-browser", dest="browser", action="store_false", help="only print the address"
        )
        command.add_argument("--port", type=port, default=8888, help="the first port to try")
    start.add_argument(
        "--no-server", dest="server", action="store_false", help="only copy the lectures"
    )
    doctor.add_argument("lectures", type=int, nargs="*", help="the lectures to run (default: all)")
    homework = commands.add_parser("homework", help="write a sheet's notebook and its private key")
    homework.add_argument("sheet", type=Path, help="a Python file of questions")
    homework.add_argument(
        "--out", type=Path, required=True, metavar="FOLDER", help="where to write"
    )
    homework.add_argument("--solved-for", metavar="ID", help="add this student's model answers")
    mark = commands.add_parser("mark", help="mark homework, without running any of it")
    mark.add_argument("folder", type=Path, help="the folder that `coursekit homework` wrote")
    mark.add_argument("submissions", type=Path, help="a folder or a ZIP file of notebooks")
    mark.add_argument("--roster", type=Path, metavar="FILE", help="the class list, as CSV")
    return top


def main(arguments: list[str] | None = None) -> None:
    """Run the command line."""
    # A file's name may be beyond a console's code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = vars(parser().parse_args(arguments))
    name = options.pop("command")
    try:
        getattr(import_module(f"coursekit.commands.{name}"), name)(**options)
    except Refusal as refusal:
        sys.exit(f"coursekit {name}: {refusal}")
    except KeyboardInterrupt:
        sys.exit(130)
