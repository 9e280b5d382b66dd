import errno
import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feature_agents.cli import COMMANDS
from feature_agents.cli.errors import guarded
from feature_agents.progress import progress_bar
from feature_agents.text import visible


def raising(error):
    def command():
        raise error

    return command


def test_version(marfs_process):
    assert marfs_process("--version").stdout == f"marfs {version('marfs')}\n"


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_imports_nothing_heavy(command):
    python = [sys.executable, "-X", "importtime", "-m", "feature_agents"]
    done = subprocess.run([*python, *command, "--help"], capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stdout.startswith("usage: marfs")
    assert not re.search(r"\b(numpy|pandas|sklearn|rich|matplotlib)\b", done.stderr)


@pytest.mark.parametrize(
    ("error", "code", "line"),
    [
        (ValueError("two\n  lines \x1b[2J"), 1, "marfs: two lines \\x1b[2J\n"),
        (
            OSError(errno.EACCES, "Permission denied", "a.csv"),
            1,
            "marfs: a.csv: Permission denied\n",
        ),
        (MemoryError("9 GiB"), 1, "marfs: out of memory. 9 GiB\n"),
        (KeyError("k"), 1, "marfs: KeyError: 'k' (set MARFS_TRACEBACK=1 to see where)\n"),
        (KeyboardInterrupt(), 130, "marfs: interrupted\n"),
    ],
)
def test_a_failure_is_one_line(error, code, line, capsys):
    assert guarded(raising(error)) == code
    assert capsys.readouterr() == ("", line)


def test_a_traceback_can_be_asked_for(monkeypatch):
    monkeypatch.setenv("MARFS_TRACEBACK", "1")
    with pytest.raises(KeyError):
        guarded(raising(KeyError("k")))


def test_a_closed_pipe_ends_quietly(marfs_process):
    reading, writing = os.pipe()
    os.close(reading)
    done = marfs_process("--version", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_an_error(marfs_process):
    with open("/dev/full", "w") as full:
        done = marfs_process("--version", stdout=full)
    assert done.returncode == 1
    assert re.fullmatch("marfs: .*No space left on device\n", done.stderr)


def test_a_terminal_gets_a_bar_on_standard_error(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar("[red]Runs[/]", 4) as bar:
        bar.update(3)
    out, err = capsys.readouterr()
    assert out == ""
    assert all(part in err for part in ("[red]Runs[/]", "━", "75%"))


def test_a_log_gets_a_line(monkeypatch, capsys):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    with progress_bar("Runs") as bar:
        bar.update(2, 2)
    assert re.fullmatch(r"Runs 100% \(\d+ s\)\n", capsys.readouterr().err)


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_visible_text_is_one_line_that_steers_no_terminal(text):
    shown = visible(text)
    assert shown.splitlines() == ([shown] if text else [])
    assert not set(shown) & set("\x1b\x9b\x07\x08\u202e")
    assert shown == text or not text.isprintable()
