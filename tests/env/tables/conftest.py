import numpy as np
import pandas as pd
import pytest

from feature_env.tables import load_table


@pytest.fixture
def clean():
    rng, n = np.random.default_rng(0), 40
    return pd.DataFrame(
        {
            "age": rng.integers(20, 80, n),
            "income": rng.normal(9_000, 9_000, n).round(2),
            "Größe": rng.normal(1.7, 0.1, n).round(2),
            "city": rng.choice(["Zürich", "New York, NY", "O'Fallon"], n),
            "pain": rng.choice(["None", "Mild", "Severe"], n),
            "outcome": rng.choice(["benign", "malignant"], n),
        }
    )


@pytest.fixture
def load(tmp_path):
    """Save text, bytes or a DataFrame, and load it."""

    def save_and_load(content, name="table.csv", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False, lineterminator="\n")
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_table(path, **{"target": "outcome", **options})

    return save_and_load
