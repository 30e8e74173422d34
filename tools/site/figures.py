"""A figure as HTML: its controls, and its picture in pieces that flow to fit the screen."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any


def write_script(file: Path, value: Any) -> None:
    """Write data as a script, which is all that a page opened from disk may load."""
    file.write_text(f"document.currentScript.data = {json.dumps(value)};\n")


def figure(described: Path, address: str, alt: str, folder: Path) -> str:
    """Return a figure, and write into `folder` what its controls will need.

    `address` is where the page finds its files, up to their endings.
    """
    about = json.loads(described.read_text())
    controls, layouts = about["controls"], about["layouts"]
    frames = [[p, k, list(map(_title, titles)), said] for p, k, titles, said in about["frames"]]
    start = 0
    for control in controls:
        start = start * len(control["captions"]) + control["start"]
    picture, k, titles, _ = frames[start]
    source = f"{address}-{picture}.webp"
    shown = _picture(layouts[k], source, alt, titles)
    if not controls:
        return f'<figure class="ck-figure">{shown}</figure>'
    blanks = [_picture(each, "", alt, [""] * (1 + len(each["pieces"]))) for each in layouts]
    write_script(folder / f"{described.stem}.js", {"layouts": blanks, "frames": frames})
    inputs = "".join(_control(c, f"figure-{described.stem}-{n}") for n, c in enumerate(controls))
    return (
        f'<figure class="ck-figure" data-frames="{address}"><div class="ck-controls">{inputs}</div>'
        f'<p class="ck-trouble" role="alert"></p>{shown}'
        '<div class="visually-hidden" role="status"></div></figure>'
    )


def _control(control: dict[str, Any], name: str) -> str:
    label, captions, start = escape(control["label"]), control["captions"], control["start"]
    common = f'class="ck-control" data-size="{len(captions)}"'
    if control["buttons"]:
        options = "".join(
            f'<label><input type="radio" name="{name}" value="{k}" autocomplete="off"'
            f"{' checked' * (k == start)}><span>{escape(caption)}</span></label>"
            for k, caption in enumerate(captions)
        )
        group = f'role="radiogroup" aria-label="{label}"'
        return f'<div {common} {group}><span aria-hidden="true">{label}</span>{options}</div>'
    now, scale = escape(captions[start]), json.dumps([captions, control["numbers"]])
    return (
        f'<div {common}><label for="{name}">{label}</label><input id="{name}" type="range" '
        f'max="{len(captions) - 1}" value="{start}" aria-valuetext="{now}" autocomplete="off" '
        f'data-scale="{escape(scale)}"><span class="ck-value" aria-hidden="true" '
        f'style="--letters:{max(map(len, captions))}">{now}</span></div>'
    )


def _picture(layout: dict[str, Any], source: str, alt: str, titles: list[str]) -> str:
    def crop(box: list[int], alt: str = "") -> str:
        left, top, right, bottom = box
        image = f'src="{source}" loading="lazy" ' if source else ""
        return (
            f'<span class="ck-crop" style="--x:{left};--y:{top};--w:{right - left};'
            f'--h:{bottom - top}"><img {image}alt="{escape(alt)}"></span>'
        )

    pieces = "".join(
        f'<div class="ck-piece" style="--w:{box[2] - box[0]};--indent:{indent}">'
        f'<div class="ck-title">{title}</div>{crop(box, "" if k else alt)}</div>'
        for k, (box, indent, title) in enumerate(
            zip(layout["pieces"], layout["indents"], titles[1:])
        )
    )
    widest = max(right - left for left, _, right, _ in layout["pieces"])
    width, height = layout["size"]
    return (
        f'<div class="ck-picture" style="--width:{width};--height:{height};--widest:{widest}">'
        f'<div class="ck-title">{titles[0]}</div><div class="ck-pieces">{pieces}</div>'
        f'<div class="ck-keys">{"".join(map(crop, layout["keys"]))}</div></div>'
    )


def _title(text: str) -> str:
    r"""Write one of matplotlib's titles for MathJax.

    >>> print(_title(r"$w_0$ < \$3"))
    <span class="math">\(w_0\)</span> &lt; $3
    """
    marked = re.sub(r"(?<!\\)\$(.*?)\$", r'<span class="math">\\(\1\\)</span>', escape(text, False))
    return marked.replace(r"\$", "$").replace("\n", "<br>")
