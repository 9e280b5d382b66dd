"""Both directions, on a table of 600 rows that is sorted by label: ids go, and features stay."""

import numpy as np
import pandas as pd
import pytest

N = 600
ROW = np.arange(N)
Y = (ROW >= 240).astype(int)
DAY = pd.Timestamp("2020-01-01")


def rng():
    return np.random.default_rng(1)


def coded(prefix, numbers):
    return [f"{prefix}{number:03}" for number in numbers]


def within_class(n_levels):
    """Levels that decide the label, in no order."""
    return 2 * rng().integers(n_levels // 2, size=N) + Y


def words(numbers):
    return ["".join(chr(97 + int(digit)) for digit in f"{number:03}") for number in numbers]


@pytest.fixture
def load_with(load):
    def with_column(name, values, shuffle=False, y=Y, more=None, **options):
        noise = np.random.default_rng(0).normal(size=N)
        frame = pd.DataFrame({name: values, **(more or {}), "noise": noise, "outcome": y})
        return load(frame.sample(frac=1, random_state=0) if shuffle else frame, **options)

    return with_column


ROW_IDS = [
    ("", ROW),
    ("", np.r_[:240, :360]),
    ("q", np.r_[:240, :360]),
    ("q", ROW + 1.0),
    ("q", 9_000 - 10 * ROW),
    ("q", 5_000 * Y + ROW),
    ("q", np.sort(rng().choice(2 * N, N, replace=False))),
    ("q", np.sort(rng().choice(10**7, N, replace=False))),
    ("q", coded("S-", ROW)),
    ("q", words(ROW)),
    ("customerID", rng().choice(10**6, N, replace=False) + 10**6 * Y),
    ("Sample No.", rng().choice(10**6, N, replace=False)),
    ("time", ROW / 10),
    ("day", DAY + pd.to_timedelta(ROW, "D")),
    ("day", pd.bdate_range(DAY, periods=N)),
    ("day", DAY + pd.to_timedelta(ROW // 3, "D")),
    ("at", DAY + pd.to_timedelta(np.sort(rng().choice(10**7, N)), "s")),
]


@pytest.mark.parametrize(("name", "values"), ROW_IDS)
def test_row_numbers_and_ids_are_set_aside_and_named(load_with, name, values):
    table = load_with(name, values)
    assert (list(table.X), table.group) == (["noise"], None)
    assert f"Set aside '{name or 'Unnamed: 0'}'" in table.notes[0]


@pytest.mark.parametrize("values", [ROW, 5_000 * Y + ROW, coded("S", ROW)])
def test_shuffled_ids_are_set_aside(load_with, values):
    assert list(load_with("q", values, shuffle=True).X) == ["noise"]


GROUPS = [
    ("q", coded("M-", ROW // 6), False),
    ("q", coded("M-", ROW // 20), True),
    ("q", coded("m", ROW // 40), False),
    ("q", words(ROW // 5), True),
    ("q", ROW // 6, False),
    ("q", ROW // 20, False),
    ("q", rng().permutation(100)[ROW // 6], True),
    ("q", coded("P", ROW % 150), True),
    ("subject", ROW % 12, True),
    ("Patient ID", rng().choice(10**6, 50)[ROW % 50], True),
    ("id", np.r_[ROW[:-20], ROW[:20]] * 77, True),
    ("molecule", words(ROW // 60), True),
]


@pytest.mark.parametrize(("name", "values", "shuffle"), GROUPS)
def test_an_id_that_repeats_groups_the_rows(load_with, name, values, shuffle):
    table = load_with(name, values, shuffle)
    assert (list(table.X), table.group) == (["noise"], name)
    assert table.groups.nunique() == len(set(values))


FEATURES = [
    ("q", Y),
    ("q", np.where(Y, "yes", "no")),
    ("q", Y + rng().normal(0, 0.01, N)),
    ("q", np.sort(rng().normal(size=N))),
    ("q", rng().integers(20, 50, N) + 30 * Y),
    ("q", rng().integers(0, 300, N) + 300 * Y),
    ("q", rng().integers(0, 10**6, N) + 10**6 * Y),
    ("q", np.sort(rng().normal(50, 12, N).round())),
    ("q", ROW % 24),
    ("q", words(within_class(8))),
    ("q", coded("type", within_class(12))),
    ("q", words(within_class(40))),
    ("q", coded("c", rng().integers(40, size=N))),
    ("q", words(ROW // 120)),
    ("q", coded("p", within_class(22))),
    ("city", coded("city_", within_class(40))),
    ("category_id", rng().integers(30, size=N)),
    ("store_id", rng().integers(6, size=N)),
    ("subject", words(rng().integers(6, size=N))),
    ("lipid", rng().choice(10**5, N, replace=False)),
    ("uv_index", rng().integers(12, size=N)),
    ("index", rng().normal(size=N)),
    ("number_of_visits", rng().integers(50, size=N)),
    ("signup", DAY + pd.to_timedelta(rng().integers(400, size=N) + 400 * Y, "D")),
]


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize(("name", "values"), FEATURES)
def test_ordinary_and_strong_features_stay(load_with, name, values, shuffle):
    table = load_with(name, values, shuffle)
    assert (list(table.X), table.group) == ([name, "noise"], None)


def test_a_table_may_be_sorted_by_a_feature(load_with):
    income = np.unique(rng().lognormal(12, 1, 2 * N).astype(int))[::-1][:N][::-1]
    assert "income" in load_with("income", income, y=rng().integers(2, size=N)).X


def test_an_id_that_decides_a_number_groups_the_rows(load_with):
    y = rng().normal(size=30)[ROW % 30]
    assert load_with("q", coded("M", ROW % 30), y=y).group == "q"


def test_the_coarsest_id_groups_and_its_measurements_stay(load_with):
    more = {"visit_id": ROW // 2, "height": rng().permutation(100)[ROW // 6] + 100}
    table = load_with("patient_id", ROW // 6, more=more)
    assert (table.group, list(table.X)) == ("patient_id", ["height", "noise"])


@pytest.mark.parametrize(
    ("options", "features", "group"),
    [
        ({"group": "none"}, ["site", "noise"], None),
        ({"keep": ["molecule"]}, ["molecule", "site", "noise"], None),
        ({"group": "site"}, ["noise"], "site"),
    ],
)
def test_overrides(load_with, options, features, group):
    table = load_with("molecule", coded("M", ROW // 6), more={"site": ROW % 3}, **options)
    assert (list(table.X), table.group) == (features, group)


def test_rows_with_no_group_are_each_their_own(load_with):
    table = load_with("patient", ["", "", *coded("P", ROW[2:] // 6)])
    assert (table.groups.nunique(), table.groups.isna().any()) == (102, False)


def test_a_named_id_goes_even_from_a_tiny_table(load):
    assert list(load("id,dose,outcome\n7,1,a\n8,2,b\n9,3,b\n").X) == ["dose"]
