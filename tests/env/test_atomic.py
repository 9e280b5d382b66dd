import errno
import os

import pytest

from feature_env.atomic import open_atomically, write_atomically


def test_writes_text_and_bytes_and_makes_folders(tmp_path):
    path = tmp_path / "new" / "file"
    write_atomically(path, b"old")
    write_atomically(path, "né")
    assert (path.read_bytes(), os.listdir(path.parent)) == ("né".encode(), ["file"])


def test_a_full_disk_is_named_and_the_old_file_stays(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "file"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"Cannot write .*file: No space left") as error:
        write_atomically(path, "new")
    assert error.value.errno == errno.ENOSPC
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["file"])


def test_an_interrupted_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), open_atomically(tmp_path / "file"):
        raise KeyboardInterrupt
    assert not os.listdir(tmp_path)


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(OSError, match="not a file"):
        write_atomically(tmp_path, "text")
