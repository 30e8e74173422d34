import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coursekit as ck
from coursekit import series

VALUES = [1.5, -2.0, 300.0]


@pytest.fixture(params=["as a short file", "as a long file"], scope="module")
def read(request, tmp_path_factory):
    """Read text as a file. It may be sent down the road that long files take."""
    path = tmp_path_factory.mktemp("series") / "v.txt"

    def read_text(text):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        with pytest.MonkeyPatch.context() as patch:
            if request.param == "as a long file":
                patch.setattr(series, "LARGE", 0)
            return ck.read_series(path)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n-2\n3e2\n",
        "1.5\n-2\n3e2",
        "1.5\r\n-2\r\n3e2\r\n",
        "1.5\r-2\r3e2\r",
        "\ufeff1.5\n-2\n3e2\n",
        "\n\n1.5\n\n  \n-2\n3e2\n\n\n",
        "  1.5 \n\t-2\t\n\u00a03e2\n",
        "# 1\n1.5 # gust, 2\n  # 7\n-2#x\n3e2\n#",
        "Jet, run 7\n-----\n--- 20 Hz ---\n\nvelocity (µm/s)\n1.5\n-2\n3e2\n",
        "Information\n\nNancy\n1.5\n-2\n3e2\n",
        "sep=,\nvelocity\n1.5\n-2\n3e2\n",
        "Jet, run 7\nvelocity\n1.5\n-2\n3e2\n",
        "Jet data\nvelocity (m/s)\n1.5\n-2\n3e2\n",
        "velocity\nm/s\n-----\n1.5\n-2\n3e2\n",
        "Jet data\nNancy\n\n1.5\n-2\n3e2\n",
        "1.5 # lull, #2\n-2 #ok\n3e2\t# µ\n",
        '"u"\n"1.5"\n"-2"\n"3e2"\n',
        "+1.50\n-2.\n.3E+003\n",
        "1.5\n−2\n3e2\n",
        "u,\n1.5,\n-2,\n3e2,\n",
        '1.5;;\n"-2";;\n3e2;;\n',
        "#####\n# Jet\n#####\n1.5\n#7.5\n-2\n#gust\n#NOTE: calm\n3e2\n",
        'A 5" pipe\ru\r\n1.5\n-2\n3e2\n',
        "u\r1.5\n-2\n3e2\n",
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(read, text):
    assert read(text).tolist() == VALUES


def test_an_empty_cell_inside_the_title_is_no_missing_value(tmp_path):
    (tmp_path / "v.csv").write_text('Report\n""\nu\n1.5\n')
    assert ck.read_series(tmp_path / "v.csv").tolist() == [1.5]


FAULTS = {
    "decimal comma": ["1,5", "-0,25e3", ",5", "1.234,5", '"1,5"'],
    "second column": ["1 2", "1\t2", "1.5;2", "1.5,2.5", "1.5, 2.5", "7,ok"],
    "missing or infinite": ["NaN", "nan", "-inf", "Infinity", "-nan(ind)", "NA", "n/a", '""']
    + ["#N/A", "#DIV/0!", "1.#INF", "-1.#IND00", "nan 3", "- 1.5", ","]
    + ["#NV", "#WERT!", "#SPILL!", "#####", "#Н/Д", "#¡VALOR!", "#Num!", "#N/A N/A", '"#NV",']
    + ["missing", "n.d.", "No data", "ERROR", "--"],
    "text": ["1.5 m/s", "1.2.3", "1e", "1_000", "0x10", "(1.5)", "1.5-", "1d3"]
    + ["< 0.5", "<0.5", ">= 10", "about 1.5"],
    "special character": ["－１．５", "\u200b1.5"],
    "too large": ["1e999"],
    "zero bytes": ["1\0\0", "\0\0\x001"],
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_line_is_named_wherever_it_stands(read, cause):
    for line in FAULTS[cause]:
        for before, after in [
            ("", "\n2\n"),
            ("u\n1\r\n\r\n2\n3\n", "\n4\n"),
            ("1\n", ""),
            ("u\n", "\n2"),
        ]:
            number = before.count("\n") + 1
            with pytest.raises(ValueError, match=f"line {number}: .*{cause}"):
                read(before + line + after)


@pytest.mark.parametrize("header", ["u", '"wind speed"', "Run 7\nu (m/s)", "u\nm/s", "u\n# calm"])
@pytest.mark.parametrize("gap", ["fehlt", "sensor was switched off", "E-04", "True", "欠測"])
def test_any_text_under_a_header_may_be_a_reading(read, header, gap):
    with pytest.raises(ValueError, match=f"line {header.count(chr(10)) + 2}: .* a missing value"):
        read(f"{header}\n{gap}\n1.5\n2\n")


@pytest.mark.parametrize("word", ["velocity", "True", "x^2"])
def test_text_among_the_numbers_is_not_a_header(read, word):
    with pytest.raises(ValueError, match=r"line 3: .* is text"):
        read(f"u\n1\n{word}\n2\n")


@pytest.mark.parametrize(
    "data", ["µ\n1\n".encode("latin-1"), "1\n".encode("utf-16"), b"1\n2 #\xff"]
)
def test_other_encodings_are_refused_with_the_cure(read, data):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        read(data)


@pytest.mark.parametrize("text", ["", "\n\n", "velocity\n# none yet\n"])
def test_a_file_without_numbers_is_refused(read, text):
    with pytest.raises(ValueError, match="no line that starts with a number"):
        read(text)


def test_values_near_a_tie_are_rounded_to_the_nearest_double(read):
    lines = ["9007199254740993", "9007199254740993.0000000001", "2.2250738585072011e-308"]
    lines += ["4.9e-324", "1.7976931348623157e308", "1.7976931348623157e308", "0." + "3" * 400]
    assert read("\n".join(lines)).tolist() == list(map(float, lines))


@given(st.lists(st.text("012.-+e, \t", max_size=4), max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_python_agrees_on_every_value_and_on_the_first_fault(read, lines, end):
    text, expected = end.join(["7", *lines]), [7.0]
    for number, line in enumerate(lines, 2):
        try:
            expected += [float(line.rstrip(", \t"))] if line.strip() else []
        except ValueError:
            with pytest.raises(ValueError, match=f"line {number}:"):
                read(text)
            return
    assert read(text).tolist() == expected


def test_a_long_file_returns_every_bit_and_counts_its_lines(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=60_000) * 10.0 ** rng.integers(-300, 300, 60_000)
    path, text = tmp_path / "v.txt", "u\n" + "\n".join(map(repr, values.tolist()))
    path.write_text(text)
    assert np.array_equal(series._in_bulk(path, ["u\n"]), values)
    result = ck.read_series(str(path))
    assert np.array_equal(result, values) and result.flags.writeable
    path.write_text(text + "\nNaN\n1")
    with pytest.raises(ValueError, match="line 60002:"):
        ck.read_series(path)


def test_remarks_keep_a_long_file_from_neither_the_quick_road_nor_its_checks(tmp_path):
    values = np.random.default_rng(0).normal(size=20_000)
    path, text = tmp_path / "v.txt", "".join(f"{v!r} # full, calm\n" for v in values.tolist())
    path.write_text(text)
    assert np.array_equal(series._in_bulk(path, []), values)
    for fault in ["#N/A", " #NV", "1.#INF", "1 2 # two", "nan # off"]:
        path.write_text(f"{text}{fault}\n1\n")
        with pytest.raises(ValueError, match="line 20001:"):
            ck.read_series(path)
