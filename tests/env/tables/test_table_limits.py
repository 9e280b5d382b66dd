import gzip
import io
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from feature_env.tables import limits


def with_peak(load, action):
    load("a,outcome\n1,0\n2,1\n5,0\n")  # imports are not part of the peak
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def refused_with_peak(load, content, message):
    def refused():
        with pytest.raises(ValueError, match=message):
            load(content)

    return with_peak(load, refused)[1]


@pytest.mark.parametrize(
    ("piece", "message"),
    [(b"0", "A line is past"), (b"\n", "50,000,000 rows"), (b"0" * 65_535 + b"\n", "500 times")],
    ids=["one line", "many rows", "packed tightly"],
)
def test_a_gzip_bomb_is_refused_unread(load, piece, message):
    bomb = gzip.compress(piece * ((4 << 20) // len(piece))) * 1_000  # 4 GiB
    assert refused_with_peak(load, bomb, message) < 20e6


def test_too_many_columns(load):
    with pytest.raises(ValueError, match="1,000,000 columns"):
        load("a," * 1_000_001 + "outcome\n")


def test_one_far_cell_does_not_make_a_sheet_fill_the_memory(load):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "outcome")
        sheet.write("XFD1048576", 1)
    assert refused_with_peak(load, packed.getvalue(), "too large") < 20e6


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_a_table_that_cannot_fit_in_memory_is_refused(load, monkeypatch, save):
    monkeypatch.setattr(limits, "memory_limit", lambda: 100_000)
    with pytest.raises(ValueError, match="memory limit"):
        load(save(pd.DataFrame(np.eye(100))))


def test_a_wide_table_loads(load):
    values = np.random.default_rng(0).normal(size=(20, 3_000))
    table = load(pd.DataFrame(values).add_prefix("g").assign(outcome=[0, 1] * 10))
    np.testing.assert_array_equal(table.X, values)


def test_a_long_text_that_repeats_is_held_once(load):
    flags = np.arange(20_000, dtype=np.int32) % 2
    long = pa.DictionaryArray.from_arrays(flags, ["x" * 10_000, "y" * 10_000])
    packed = io.BytesIO()
    pq.write_table(pa.table({"a": long, "outcome": flags}), packed, store_schema=False)
    table, peak = with_peak(load, lambda: load(packed.getvalue()))
    assert table.X.a.cat.codes.tolist() == flags.tolist()
    assert peak < 20e6
