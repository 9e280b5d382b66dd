import bz2
import csv
import gzip
import io
import lzma
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from feature_env.tables import load_table


def text(frame, **how):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **how})


def inserted(frame, at, line):
    lines = text(frame).splitlines()
    return "\n".join([*lines[:at], line, *lines[at:]])


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("table.csv", content)
    return packed.getvalue()


def workbook(sheets, **how):
    packed = io.BytesIO()
    with pd.ExcelWriter(packed, engine="xlsxwriter") as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False, **how)
    return packed.getvalue()


def respelled(frame, spell):
    return frame.assign(income=frame.income.map(spell))


GERMAN = str.maketrans(",.", ".,")
NOTES = pd.DataFrame({"Read me": ["Exported today"]})
SAVED = {
    "plain": text,
    "tabs": lambda f: text(f, sep="\t"),
    "bars": lambda f: text(f, sep="|"),
    "spaces": lambda f: text(f, sep=" "),
    "numpy's header": lambda f: "# " + text(f, sep=" "),
    "decimal commas": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(f, decimal=","),
    "thousands": lambda f: text(respelled(f, "{:,.2f}".format)),
    "thousands points": lambda f: text(
        respelled(f, lambda x: f"{x:,.2f}".translate(GERMAN)), sep=";", decimal=","
    ),
    "accounting": lambda f: text(respelled(f, lambda x: f"${x:,}" if x > 0 else f"(${-x:,})")),
    "units": lambda f: text(respelled(f, "{} kg".format)),
    "all quoted": lambda f: text(f, quoting=csv.QUOTE_ALL),
    "byte-order mark": lambda f: text(f).encode("utf-8-sig"),
    "utf-16": lambda f: text(f, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "windows": lambda f: text(f).encode("cp1252"),
    "old mac lines": lambda f: text(f, lineterminator="\r"),
    "decomposed accents": lambda f: text(f).replace("ü", "u\u0308", 2).replace("ö", "o\u0308"),
    "separator hint": lambda f: "sep=;\n" + text(f, sep=";"),
    "title": lambda f: "Report, first quarter,,,,\n,,,,,\n" + text(f),
    "comments": lambda f: "# Exported: today\n# By: a, b, c, d, e, f, g\n" + text(f),
    "details": lambda f: "Rows,40,Columns,6\n\n" + text(f),
    "group names": lambda f: "Person,Money,Body,Place,,\n" + text(f),
    "units row": lambda f: inserted(f, 1, "years,EUR,m,,,"),
    "empty rows": lambda f: inserted(f, 9, "\n   \n,,,,,") + "\n,,,,,\n\n",
    "header again": lambda f: inserted(f, 9, ",".join(f)),
    "totals": lambda f: text(f) + "Total,1000,70,,,40\n\nSource: a survey\n",
    "trailing separators": lambda f: text(f).replace("\n", ",\n"),
    "trailing separators in rows": lambda f: text(f).replace("\n", ",\n").replace(",\n", "\n", 1),
    "index": lambda f: text(f, index=True),
    "row names from R": lambda f: text(f, index=True, index_label=False),
    "sloppy labels": lambda f: (
        text(f).replace("benign", " BENIGN ", 2).replace("ant\n", "ant.\n", 1)
    ),
    "spaces in names": lambda f: text(f.rename(columns=" {} ".format)),
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "bzip2": lambda f: bz2.compress(text(f).encode()),
    "xz": lambda f: lzma.compress(text(f).encode()),
    "zip": lambda f: zipped(text(f)),
    "parquet": lambda f: f.to_parquet(),
    "parquet with an index": lambda f: f.set_axis(np.arange(40) ** 2).to_parquet(),
    "excel": lambda f: workbook({"data": f}),
    "excel, offset": lambda f: workbook({"data": f}, startrow=3, startcol=2),
    "excel, second sheet": lambda f: workbook({"notes": NOTES, "data": f}),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_clean_table(clean, load, save):
    table = load(save(clean))
    assert table.X.to_dict("list") == clean.drop(columns="outcome").to_dict("list")
    assert table.y.tolist() == clean.outcome.tolist()
    assert table.groups is None


def test_arff_keeps_nominal_codes_and_knows_its_target(load):
    header = "% about\n@RELATION r\n@attribute\t'leaf size' REAL\n@attribute kind {1,2}\n"
    header += '@attribute seen date "yyyy-MM-dd"\n@attribute sick {0,1}\n@data\n'
    rows = "1.5,1,2024-03-01,0\n?,2,2024-01-01,1\n{0 2.5, 2 2024-02-01, 3 1}\n"
    table = load(header + rows, "t.arff", target=None)
    np.testing.assert_array_equal(table.X["leaf size"], [1.5, np.nan, 2.5])
    assert table.X.kind.tolist() == ["1", "2", "1"]
    assert table.X.seen.dt.month.tolist() == [3, 1, 2]
    assert (table.target, table.y.tolist()) == ("sick", ["0", "1", "1"])


def test_parquet_types(load):
    frame = pd.DataFrame(
        {
            "price": [Decimal("1.50"), Decimal("2.25"), None],
            "count": pd.array([1, None, 3], "Int64"),
            "flag": pd.array([True, None, False], "boolean"),
            "code": pd.Categorical(["7", "8", "7"]),
            "at": pd.to_datetime(["2024-01-01 12:00"] * 2 + [None]).tz_localize("Etc/GMT-1"),
            "tags": [["a"], [], ["b"]],
            "outcome": [True, False, True],
        }
    )
    table = load(frame.to_parquet())
    assert [dtype.kind for dtype in table.X.dtypes] == list("ffOOM")
    assert (table.X.price[1], table.X["at"][0].hour) == (2.25, 11)
    assert table.y.tolist() == [True, False, True]
    assert "'tags'" in table.notes[0]


def test_merged_cells_belong_to_each_of_their_rows(clean, load):
    packed = io.BytesIO()
    clean.assign(site=["north"] * 30 + ["south"] * 10).set_index(["site", "age"]).to_excel(packed)
    assert load(packed.getvalue()).X.site.tolist() == ["north"] * 30 + ["south"] * 10


def test_a_sheet_is_picked_by_name(clean, load):
    book = workbook({"train": clean, "test": clean[:10]})
    assert (len(load(book).y), len(load(book, sheet="TEST").y)) == (40, 10)
    with pytest.raises(ValueError, match="no sheet 'dev', only 'train', 'test'"):
        load(book, sheet="dev")


@pytest.mark.parametrize("columns", [["age", "income"], ["income", "pain", "outcome"]])
def test_a_file_without_a_header_loses_no_row(clean, load, columns):
    table = load(text(clean[columns], header=False), target=f"column {len(columns)}")
    assert table.y.tolist() == clean[columns[-1]].tolist()


@pytest.mark.parametrize("names", [["0", "1", "2"], ["400.5", "410.5", "outcome"]])
@pytest.mark.parametrize("title", ["", "Spectra\n"])
def test_names_may_be_numbers(clean, load, names, title):
    frame = clean[["income", "Größe", "age"]].set_axis(names, axis=1)
    table = load(title + text(frame), target=names[-1])
    assert (list(table.X), len(table.y)) == (names[:2], 40)


def test_rows_of_text_that_resemble_the_header_are_data(load):
    frame = pd.DataFrame(np.random.default_rng(0).choice(["a", "b"], (40, 2)), columns=["a", "b"])
    assert load(frame, target="b").y.tolist() == frame.b.tolist()


def test_cells_may_hold_many_lines(clean, load):
    table = load(clean.assign(pain="one more line\n" * 7 + clean.pain))
    assert (table.X.pain.nunique(), table.y.tolist()) == (3, clean.outcome.tolist())


def test_what_first_shows_far_down_a_file_is_still_read(load):
    rows = [f"{at % 7}.5,{at % 3},,{'a' * 500},{at % 2}" for at in range(2_500)]
    content = "\n".join(["x,y,flag,city,outcome", *rows, '"1,234.5",n/a,True,Zürich,1'])
    last = load(content.encode("utf-8")).X.iloc[-1]
    assert (last.x, np.isnan(last.y), last.flag, last.city) == (1234.5, True, "True", "Zürich")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a:outcome\n1:2\n3:4\n", "one column.*--separator"),
        ("a,b,outcome\n", "no rows"),
        ("a,b,outcome\n1,2,0\n1,5,3,1\n2,2,0\n3,1,1\n", "Line 3 has 4 fields"),
        ("a,b,outcome\n" + "1,2,0\n" * 300 + "1,5,3,1\n", "Line 302 has 4 fields"),
        ("outcome,a,b\n1,2,0\n1,3\n0,2,0\n0,1,1\n", "Line 3 has 2 fields"),
        ("a,b,outcome\n1,5,2,5,0\n3,5,4,5,1\n2,5,1,5,1\n", "Line 2 has 5 fields"),
        ('a,b,outcome\n1,x,0\n2,"y,1\n3,z,1\n4,x,0\n', "quotation mark"),
        (gzip.compress(b"a,outcome\n" + b"1,2\n" * 99, mtime=0)[:-9], "cut short"),
        (b"PAR1 and no more", "Cannot read"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0 and no more", "not a readable workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a CSV"),
        ("@relation r\n@attribute a real\n@data\nx\n", "not valid ARFF"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_broken_file_gets_one_line_with_the_cause(load, content, message):
    with pytest.raises(ValueError, match=message) as error:
        load(content)
    assert "\n" not in str(error.value)


def test_a_wrong_encoding_is_named(clean, load):
    with pytest.raises(ValueError, match="--encoding"):
        load(text(clean).encode("cp1252"), encoding="utf-8")


def test_a_missing_file_suggests_a_near_one(tmp_path):
    (tmp_path / "patients.csv").touch()
    with pytest.raises(FileNotFoundError, match=r"Did you mean .*patients\.csv"):
        load_table(tmp_path / "patient.csv")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text(',;\t"\n\n\r 12.-/#ab', max_size=60), st.sampled_from(["", "a,b,outcome\n"]))
def test_any_text_loads_or_is_refused_in_one_line(load, body, header):
    try:
        result = load(header + body)
    except ValueError as error:
        result = str(error)
    assert "\n" not in result if isinstance(result, str) else len(result.X) == len(result.y) >= 3


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["año", "señal", "diagnóstico"], "cp1252"),
        (["temp °C", "dose µg", "outcome"], "cp1252"),
        (["målt", "størrelse", "år"], "cp1252"),
        (["cost £", "area m²", "outcome"], "cp1252"),
        (["długość", "płeć", "wynik"], "cp1250"),
        (["ηλικία", "βάρος", "τάξη"], "cp1253"),
        (["나이", "체중", "결과"], "cp949"),
    ],
)
def test_a_few_accented_names_above_many_numbers_keep_their_letters(names, encoding, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).random((60, 3)), columns=names)
    (tmp_path / "table.csv").write_bytes(text(frame, sep=";").encode(encoding))
    assert list(load_table(tmp_path / "table.csv", target=names[2]).X.columns) == names[:2]
