"""Time and peak memory of `load_table` on large files, beside plain pandas.

Run: python benchmarks/loading.py [SHAPE...]. It needs 3 GB of disk, and Linux for the memory.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from feature_env.tables import load_table

SHAPES = {
    "tall": (1_000_000, 100, "numbers"),
    "wide": (50, 20_000, "numbers"),
    "square": (5_000, 1_000, "numbers"),
    "genotypes": (200, 20_000, "categories"),
    "ids": (1_000_000, 10, "numbers and a distinct text"),
}


def write(path, n_rows, n_columns, content):
    rng = np.random.default_rng(0)
    if content == "categories":
        values = rng.choice(["AA", "AB", "BB"], (n_columns, n_rows))
    else:
        values = rng.standard_normal((n_columns, n_rows)).round(4)
    columns = {f"x{at}": column for at, column in enumerate(values)}
    if "text" in content:
        columns["remark"] = [f"remark {number:x}" for number in rng.permutation(n_rows)]
    pyarrow.csv.write_csv(pa.table(columns | {"target": rng.integers(2, size=n_rows)}), path)


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(reader, path):
    before, began = megabytes("VmRSS"), time.process_time()
    (load_table if reader == "marfs" else pd.read_csv)(path)
    print(f"{time.process_time() - began:.1f} s, {megabytes('VmHWM') - before:,.0f} MB")


def main(shapes):
    print("| CSV file | at 8 bytes a cell | `load_table` | `pandas.read_csv` |")
    print("| --- | --- | --- | --- |")
    for n_rows, n_columns, content in map(SHAPES.get, shapes or SHAPES):
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/table.csv"
            write(path, n_rows, n_columns, content)
            costs = [
                subprocess.check_output([sys.executable, __file__, "--measure", reader, path])
                for reader in ("marfs", "pandas")
            ]
        cells = [f"{n_rows:,} × {n_columns:,} {content}", f"{n_rows * n_columns / 2**17:,.0f} MB"]
        print("|", " | ".join(cells + [cost.decode().strip() for cost in costs]), "|", flush=True)


if __name__ == "__main__":
    measure(*sys.argv[2:]) if sys.argv[1:2] == ["--measure"] else main(sys.argv[1:])
