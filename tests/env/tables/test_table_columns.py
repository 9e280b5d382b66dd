import numpy as np
import pandas as pd
import pytest

from feature_env import Problem
from feature_env.tables import load_table

NAN = np.nan


@pytest.fixture
def read(load):
    """How a column of these cells is read."""

    def column(cells, sep=",", **options):
        frame = pd.DataFrame({"x": cells, "outcome": np.arange(len(cells)) % 2})
        return load(frame.to_csv(index=False, sep=sep), keep=["x"], **options).X.x

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "NA", "n/a", "?", "None", "-", "#DIV/0!", " ", "NULL", "2"], [1, *[NAN] * 8, 2]),
        (["1", "inf", "-Infinity", "2"], [1, NAN, NAN, 2]),
        (["−1.5", "2-", "(3)", "４", "1e3"], [-1.5, -2, -3, 4, 1000]),  # noqa: RUF001
        (["12%", "7.5 %", "0%"], [12, 7.5, 0]),
        (["52,000", "900", "1,200,000"], [52_000, 900, 1_200_000]),
        (["1,234", "0,5", "2"], [1.234, 0.5, 2]),
        (["1", "2", "about 3", "4"], [1, 2, NAN, 4]),
    ],
)
def test_numbers(read, cells, values):
    np.testing.assert_array_equal(read(cells), values)


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "Mild", "Severe"],
        ["1", "2", "5+", "5+", "3"],
        ["AA", "Aa", "aa"],
        ["+", "-", "+"],
        ["Found", "Missing", "Found"],
        ["EU", "NA", "APAC"],
        ["1st", "2nd", "3rd"],
        ["10-19", "20-29", "30-39"],
        ["1.2.10", "1.3.11", "2.0.12"],
        ["12345678901234567891", "12345678901234567892", "12345678901234567893"],
    ],
)
def test_categories_stay_as_they_are(read, cells):
    assert read(cells).tolist() == cells


def test_missing_categories(read):
    assert read(["a", "NA", "", "?", "null", "b"]).isna().tolist() == [False, *[True] * 4, False]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-03-25", "2024-04-03"],
        ["01/02/2024", "25/03/2024", "03/04/2024"],
        ["2/1/24", "3/25/24", "4/3/24"],
        ["01.02.2024", "25.03.2024", "2024-04-03"],
        ["1 Feb 2024", "March 25, 2024", "03-Apr-2024"],
        ["2024-02-01T01:00:00+01:00", "2024-03-25T00:00:00Z", "2024-04-03 00:00"],
    ],
)
def test_dates(read, cells):
    assert read(cells).tolist() == list(pd.to_datetime(["2024-02-01", "2024-03-25", "2024-04-03"]))


def test_times_of_day(read):
    assert read(["08:30", "9:00:30", "23:59"]).dt.total_seconds().tolist() == [30600, 32430, 86340]


def test_ambiguous_dates_ask_for_the_order(read):
    cells = ["01/02/2024", "03/04/2024", "05/06/2024"]
    with pytest.raises(ValueError, match=r"'x', such as '01/02/2024'.*--dates"):
        read(cells)
    assert read(cells, dates="day-first").dt.month.tolist() == [2, 4, 6]
    assert read(cells, dates="month-first").dt.month.tolist() == [1, 3, 5]


@pytest.mark.parametrize(("mark", "sep"), [(".", ";"), (",", "\t")])
def test_ambiguous_numbers_ask_for_the_mark(read, mark, sep):
    cells = [f"1{mark}234", "950", f"2{mark}500"]
    with pytest.raises(ValueError, match=r"ambiguous.*--decimal"):
        read(cells, sep)
    assert read(cells, sep, decimal=mark).tolist() == [1.234, 950, 2.5]
    assert read(cells, sep, decimal=".,".replace(mark, "")).tolist() == [1234, 950, 2500]


def test_each_thing_done_is_noted(clean, load):
    frame = clean.assign(same=1, empty=NAN, income=clean.income.mask(clean.index == 5, np.inf))
    frame.loc[[1, 2], "outcome"] = ["", "?"]
    table = load(pd.concat([frame, frame.age * 2], axis=1))
    assert list(table.X) == ["age", "income", "Größe", "city", "pain", "age.1"]
    assert table.X.age.tolist() == clean.age.drop([1, 2]).tolist()
    for said in ("'same': the same", "'empty': no values", "2 rows with no", "Infinite", "'age.1'"):
        assert said in " ".join(table.notes)
    assert Problem(table.X, table.y, task=table.task).encoding.width == 11


def test_a_second_target_column_never_becomes_a_feature(clean, load):
    assert "outcome.1" not in load(pd.concat([clean, clean.outcome], axis=1)).X
    with pytest.raises(ValueError, match="Two columns are named 'outcome'"):
        load(pd.concat([clean, clean.pain.rename("outcome")], axis=1))


def test_names_are_found_in_any_case_and_near_ones_suggested(clean, load):
    table = load(clean, target=" OUTCOME", keep=["Age"], drop=["CITY"], weights="größe")
    assert (table.target, table.keep, list(table.X)) == (
        "outcome",
        ["age"],
        ["age", "income", "pain"],
    )
    assert table.weights.tolist() == clean["Größe"].tolist()
    with pytest.raises(ValueError, match="Did you mean 'outcome'"):
        load(clean, target="outcme")
    with pytest.raises(ValueError, match="both --keep and --drop"):
        load(clean, keep=["age"], drop=["age"])


def test_the_target_is_guessed_only_when_evident(clean, load):
    assert load(clean, target=None).target == "outcome"
    with pytest.raises(ValueError, match=r"--target. Candidates: 'sick', 'pain', 'city'"):
        load(clean.rename(columns={"outcome": "sick"}), target=None)


def test_the_task_is_inferred_and_can_be_overridden(clean, load):
    assert (load(clean).task, load(clean, target="income").task) == ("classification", "regression")
    assert load(clean, target="age", task="classification").task == "classification"


def test_a_named_set_brings_its_target():
    table = load_table("wdbc", drop=["mean radius"])
    assert (table.X.shape, table.target, table.notes, table.path) == ((569, 29), "target", [], None)
