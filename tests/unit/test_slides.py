"""The slide marks, the choice of slides, and the teaching guide's references to them."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from coursekit.commands import Refusal, main
from coursekit.commands.blocks import blocks
from coursekit.commands.lectures import shipped
from coursekit.commands.slides import make_slides
from tools.deck import guide
from tools.deck.text import as_text
from tools.source import read_source, source_of

SOURCE = """# Title

## 1. First

Left off.

<!-- slide: The model -->
The model is

<!-- join -->
$$h = w x$$

<!-- step lines
- Only on

- the slide
-->

Left off too.

<!-- skip -->
> A statement to skip.

> **Predict.** Which way?

```python
plots.show(ck.live(fig))
```

<details><summary>What to see, and why</summary>

Downhill.

</details>

<!-- hands: A vote
Which?

- [ ] Up
- [x] Down, and
  further down

Gravity.
-->

## 2. Second

<!-- slide -->
```python tags=["raises-exception"]
print(1)
```

<details><summary>More</summary>

Not this.

<!-- join -->
But this.

</details>

```python
print(2)
```

<!-- step
The end.
-->
"""


@pytest.fixture
def built(tmp_path):
    def build(text=SOURCE):
        (tmp_path / "01_x.md").write_text(text, "utf-8")
        notebook = read_source(tmp_path / "01_x.md")
        for cell in notebook.cells:
            if cell.source.startswith("plots"):
                cell.outputs = [new_output("display_data", {"image/png": "", "text/plain": "Alt"})]
            elif cell.cell_type == "code":
                cell.outputs = [new_output("stream", text="1")]
        return nbformat.reads(nbformat.writes(notebook), 4)

    return build


def outline(notebook):
    return [
        (slide.heading, [item.text or item.cell.source for item in slide.items])
        for slide in make_slides(notebook)
    ]


def test_marks_and_defaults_choose_the_slides(built):
    assert outline(built()) == [
        ("Title", []),
        ("The model", ["The model is", "$$h = w x$$", "- Only on\n\n- the slide"]),
        ("1. First", ["> **Predict.** Which way?", "plots.show(ck.live(fig))"]),
        ("What to see, and why", ["Downhill."]),
        (
            "A vote",
            [
                "Which?\n\n- **A.** Up\n- **B.** Down, and\n  further down",
                "> **Answer: B.** Down, and\n  further down\n\nGravity.",
            ],
        ),
        ("2. Second", ["print(1)", "But this.", "The end."]),
    ]


def test_the_plain_text_has_numbers_steps_outputs_and_figures(built):
    text = as_text(make_slides(built()))
    assert "=== Slide 2: The model  [1. First]" in text
    assert "[next key press]\n\n> **Answer: B.**" in text
    assert "[figure] Alt" in text and "[output]\n1" in text


@pytest.mark.parametrize("path", [None, *shipped()], ids=lambda path: path and path.stem)
def test_marks_change_neither_the_text_nor_the_ids_nor_the_tags(built, path):
    text = source_of(path).read_text("utf-8") if path else SOURCE
    marked, bare = built(text), built(re.sub(r"(?ms)^<!-- .*?-->\n+", "", text))
    for cell in marked.cells:
        cell.metadata.pop("slides", None)
    assert marked == bare


def test_an_edited_lecture_keeps_its_slides_and_shows_what_was_added(built):
    notebook = built()
    prose = notebook.cells[2]
    prose.source = "A new paragraph.\n\n" + prose.source.replace("model is", "model is now")
    notebook.cells.insert(2, new_markdown_cell("My own remark."))
    assert outline(notebook)[1:3] == [
        ("1. First", ["My own remark."]),
        ("The model", ["The model is now", "$$h = w x$$", "- Only on\n\n- the slide"]),
    ]
    prose.source = "Left off.\n\nThe model is"
    assert outline(notebook)[2] == ("The model", ["The model is", "- Only on\n\n- the slide"])


def test_marks_from_a_later_release_are_refused(built):
    notebook = built()
    notebook.cells[2].metadata.slides.version += 1
    with pytest.raises(Refusal, match="newer coursekit"):
        make_slides(notebook)


@pytest.mark.parametrize(
    ("mark", "message"),
    [
        ("\n<!-- slid -->", "should be one of"),
        ("\n<!-- slide The model -->", "should be one of"),
        ("<!-- slide -->", "blank line before"),
        ("\n<!-- step: Hello -->", "cannot have a title"),
        ("\n<!-- slide\nText\n\n<!-- join -->", "not closed"),
        ("\n<!-- hands\nWhich?\n\n- [ ] A\n- [ ] B\n-->", "one `- .x. right`"),
    ],
)
def test_a_mistaken_mark_stops_the_build(built, mark, message):
    with pytest.raises(ValueError, match=message):
        built(f"Text.\n{mark}\nMore.\n")


def test_a_fence_or_a_list_item_with_blank_lines_is_one_block():
    parts = ["```text\na\n\nb\n```", "1. One\n\n   more\n2. Two", "$$a$$", "$$\nb\n\nc\n$$"]
    assert blocks("\n\n".join(parts)) == parts


def test_standard_slide_types_are_obeyed():
    kinds = ["slide", "-", "fragment", "notes", "skip", "subslide", None]
    cells = [
        new_markdown_cell(str(k), metadata={"slideshow": {"slide_type": kind}} if kind else {})
        for k, kind in enumerate(kinds)
    ]
    first, second = make_slides(new_notebook(cells=cells))
    assert [(i.text, i.kind) for i in first.items] == [("0", "slide"), ("1", "join"), ("2", "step")]
    assert [item.text for item in second.items] == ["5", "6"]


def test_a_typed_heading_starts_a_slide_even_after_a_cover_or_with_nothing_under_it():
    texts = ["# Talk\nBy me", "## Start\nText", "## Thanks"]
    cells = [new_markdown_cell(t, metadata={"slideshow": {"slide_type": "slide"}}) for t in texts]
    expected = [("Talk", ["By me"]), ("Start", ["Text"]), ("Thanks", [])]
    assert outline(new_notebook(cells=cells)) == expected
    assert outline(new_notebook(cells=list(map(new_markdown_cell, texts)))) == expected


def test_a_notebook_with_no_marks_is_shown_whole_a_screenful_at_a_time():
    paragraphs = [f"Paragraph {k}." for k in range(20)]
    cells = [new_markdown_cell("## Long\n" + "\n\n".join(paragraphs)), new_code_cell("x = 1")]
    slides = outline(new_notebook(cells=cells))
    assert [heading for heading, _ in slides] == ["Long"] * 3
    assert [text for _, texts in slides for text in texts] == [*paragraphs, "x = 1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no file"), ("# Text", "not a notebook"), (nbformat.writes(new_notebook()), "nothing")],
)
def test_a_file_that_cannot_be_presented_is_refused(tmp_path, content, message):
    if content:
        (tmp_path / "x.ipynb").write_text(content)
    with pytest.raises(SystemExit, match=message):
        main(["present", str(tmp_path / "x.ipynb")])


GUIDE = """# Teaching

## Two classes of 45 minutes

| Minutes | What to do |
|---|---|
| 0–5 | Show slide 2 "The model". |

## Slider positions

| Figure | Position |
|---|---|
| Slide 3 "Which way?" | 1 |
| | 2 |

## Show of hands

1. Ask
   slide 5 "A vote".
"""


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("slide 2", "slide 3", r"on slides \[2\]"),
        ("The model", "The modal", "on no slide"),
        ("Which way?", "Which", r"on slides \[3, 5\]"),
        (' "The model"', "", "needs its title"),
        ('slide 2 "The model"', "it", "row of the plan names no slide"),
        ('Slide 3 "Which way?"', 'Slide 2 "The model"', "no slide with a live figure"),
        ('slide 5 "A vote"', 'slide 2 "The model"', "names no show of hands"),
        ("## Show of hands", "## Other", "has no question"),
    ],
)
def test_a_wrong_or_missing_reference_is_found(built, old, new, fault):
    slides = make_slides(built())
    assert list(guide.faults(GUIDE, slides)) == []
    (found,) = guide.faults(GUIDE.replace(old, new), slides)
    assert re.search(fault, found)


def test_references_are_renumbered_by_their_words(built):
    assert guide.renumbered(GUIDE.replace("slide 5", "slide 0"), make_slides(built())) == GUIDE


@pytest.mark.parametrize(
    "path", [path for path in shipped() if guide.guide_of(path).exists()], ids=lambda p: p.stem
)
def test_the_guide_refers_to_the_right_slides(path):
    slides = make_slides(nbformat.read(path, 4))
    found = list(guide.faults(guide.guide_of(path).read_text("utf-8"), slides))
    assert not found, "\n".join(found)
