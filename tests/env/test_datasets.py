"""OpenML is played by a stand-in for `urlopen`, under scikit-learn's real client and cache."""

import hashlib
import io
import json
from urllib.error import URLError

import pandas as pd
import pytest
from sklearn.datasets import _openml

from feature_env import datasets
from feature_env.datasets import Known, load_dataset

COLUMNS = {"molecule_name": "{m1,m2}", "freq_%3B": "numeric", "soil": "{0,1}", "class": "{-1,1}"}
ROWS = "m1,0.5,0,-1\nm1,1.5,1,-1\n'm2',2.5,1,1\n"


class Response(io.BytesIO):
    def info(self):
        return {}


class OpenML:
    def __init__(self):
        self.rows, self.online = ROWS, True

    def urlopen(self, request, *_, **__):
        if not self.online:
            raise URLError("no route to host")
        declared = "".join(f"@attribute '{name}' {kind}\n" for name, kind in COLUMNS.items())
        arff = f"@relation musk\n{declared}@data\n{self.rows}".encode()
        if request.full_url.endswith(".arff"):
            return Response(arff)
        about = {"id": "7", "name": "musk", "version": "1", "status": "active", "format": "ARFF"}
        about |= {"url": "https://stand-in.invalid/data/musk.arff", "description": ""}
        about |= {"file_id": "7", "md5_checksum": hashlib.md5(arff).hexdigest()}
        features = [
            {
                "index": str(at),
                "name": name,
                "data_type": "numeric" if kind == "numeric" else "nominal",
                "is_target": str(name == "class").lower(),
                "is_ignore": "false",
                "is_row_identifier": "false",
                "number_of_missing_values": "0",
            }
            for at, (name, kind) in enumerate(COLUMNS.items())
        ]
        answer = {"data_set_description": about, "data_features": {"feature": features}}
        return Response(json.dumps(answer | {"data_qualities": {"quality": []}}).encode())


@pytest.fixture(autouse=True)
def openml(monkeypatch, tmp_path):
    host = OpenML()
    monkeypatch.setattr(_openml, "urlopen", host.urlopen)
    monkeypatch.setattr(_openml.time, "sleep", lambda _: None)
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "cache"))
    monkeypatch.delenv("MARFS_DATA", raising=False)
    monkeypatch.setitem(datasets.KNOWN, "musk2", Known(7, 2, {0: 1, 1: 2}, group="molecule"))
    return host


def test_wdbc_needs_no_download(openml):
    openml.online = False
    X, y, groups = load_dataset("wdbc")
    assert (X.shape, y.sum(), groups) == ((569, 30), 357, None)


def test_openml_copy_is_recoded_and_cached(openml):
    for openml.online in (True, False):
        X, y, groups = load_dataset("musk2")
        assert X.to_dict("list") == {"freq_;": [0.5, 1.5, 2.5], "soil": [0, 1, 1]}
        assert (y.tolist(), groups.tolist()) == ([1, 1, 0], ["m1", "m1", "m2"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [(ROWS * 2, r"\(3, 2\) rows and features"), (ROWS.replace(",1\n", ",-1\n"), "classes of")],
)
def test_another_table_is_refused(openml, rows, message):
    openml.rows = rows
    with pytest.raises(ValueError, match=message):
        load_dataset("musk2")


def test_the_local_folder_comes_first(monkeypatch, tmp_path):
    local = pd.DataFrame({"molecule": list("abb"), "f1": [7, 8, 9], "f2": 0, "target": [0, 1, 1]})
    local.to_csv(tmp_path / "musk2.csv.gz", index=False)
    monkeypatch.setenv("MARFS_DATA", str(tmp_path))
    X, _, groups = load_dataset("musk2")
    assert (list(X), X.f1.tolist(), groups.name) == (["f1", "f2"], [7, 8, 9], "molecule")


def test_offline_the_error_says_what_to_do(openml):
    openml.online = False
    with pytest.raises(OSError, match=r"put colon\.csv\.gz in .* MARFS_DATA"):
        load_dataset("colon")


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ValueError, match="wdbc, covertype"):
        load_dataset("iris")
