"""Print one table of our times, the best peer's and the ratio: `python -m benchmarks [GROUP …]`."""

import pkgutil
import sys
from importlib import import_module

import benchmarks
from benchmarks.timing import Row

HEAD = "| Job | Ours | Best peer | Its time | Ratio | Target | Our peak memory | Note |"


def duration(seconds: float | None) -> str:
    """Write a time to three significant digits."""
    if seconds is None:
        return ""
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def line(row: Row) -> str:
    """Write a row in Markdown."""
    ratio = row.theirs / row.ours if row.theirs else None
    target = (
        f"{row.target:g} {'met' if ratio >= row.target else 'MISSED'}"
        if row.target and ratio
        else ""
    )
    memory = "" if row.memory is None else f"{row.memory / 1e6:,.1f} MB"
    times = [duration(row.ours), row.peer, duration(row.theirs), f"{ratio:,.2f}" if ratio else ""]
    return f"| {' | '.join([row.job, *times, target, memory, row.note])} |"


def main(wanted: list[str]) -> None:
    """Run the groups named, or all of them."""
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    if unknown := set(wanted) - set(names):
        sys.exit(f"There is no group {', '.join(unknown)}. Groups are modules in benchmarks/.")
    print(f"{HEAD}\n|:--|--:|:--|--:|--:|:--|--:|:--|")
    for name in wanted or [name for name in names if name != "__main__"]:
        module = import_module(f"benchmarks.{name}")
        if hasattr(module, "rows"):
            print(f"| **{name}** |{' |' * 7}")
            for row in module.rows():
                print(line(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
