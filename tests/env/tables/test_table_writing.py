import csv
import os

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from feature_env.tables import load_table, spreadsheet_safe, write_reduced

SOURCE = """zip,=cmd(),dose,seen,other,outcome
01234,@SUM(A1),1.5,25/03/2024,1,Yes
00501,-5,inf,26/03/2024,2,no
01234,=1+1,,01/04/2024,7,
00501,-5,-2,25/03/2024,3,yes
"""
CHOSEN = ["zip", "=cmd()", "dose", "seen"]


def test_text_holds_the_original_values_of_every_row_and_no_formula(load, tmp_path):
    write_reduced(load(SOURCE), CHOSEN, tmp_path / "out.csv")
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines())) == [
        ["zip", "'=cmd()", "dose", "seen", "outcome"],
        ["01234", "'@SUM(A1)", "1.5", "25/03/2024", "Yes"],
        ["00501", "-5", "inf", "26/03/2024", "no"],
        ["01234", "'=1+1", "", "01/04/2024", ""],
        ["00501", "-5", "-2", "25/03/2024", "yes"],
    ]


def test_excel_cells_are_text_not_formulas(load, tmp_path):
    write_reduced(load(SOURCE), CHOSEN, tmp_path / "out.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "out.xlsx") as book:
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[1] for row in rows] == ["=cmd()", "@SUM(A1)", "-5", "=1+1", "-5"]
    assert [row[2] for row in rows] == ["dose", 1.5, "inf", "", -2]


@pytest.mark.parametrize("suffix", [".csv", ".TSV", ".csv.gz", ".parquet", ".xlsx"])
def test_the_reduced_table_loads_again(clean, load, tmp_path, suffix):
    table = load(clean.assign(patient=clean.index // 4, zero=clean.age % 2))
    write_reduced(table, ["Größe", "city", "zero"], tmp_path / f"out{suffix}")
    again = load_table(tmp_path / f"out{suffix}")
    pd.testing.assert_frame_equal(again.X, table.X[["Größe", "city", "zero"]])
    assert (again.y.tolist(), again.group) == (table.y.tolist(), "patient")


def test_the_input_is_never_overwritten(load, tmp_path):
    table = load(SOURCE)
    os.link(table.path, tmp_path / "alias.csv")
    for name in ("table.csv", "alias.csv"):
        with pytest.raises(ValueError, match="input file"):
            write_reduced(table, CHOSEN, tmp_path / name)
    assert table.path.read_text() == SOURCE


def test_an_unknown_format_is_refused(load, tmp_path):
    with pytest.raises(ValueError, match=r"ends in \.csv"):
        write_reduced(load(SOURCE), CHOSEN, tmp_path / "out.docx")


@pytest.mark.parametrize("text", ["=1", "+A1", "-2+3", "@x", "\t1", " =1", "\r=1"])
def test_formulas_are_defused(text):
    assert spreadsheet_safe(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "a=b", "-1.5e3", "-", "+7"])
def test_other_text_is_left_alone(text):
    assert spreadsheet_safe(text) == text
