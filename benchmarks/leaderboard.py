"""Run the `marfs bench` commands in docs/leaderboard.md, and rewrite the tables below each.

From the repository's root: python benchmarks/leaderboard.py
Runs are saved under runs/, so that it resumes. The paper suite needs MARFS_DATA or a network.
"""

import re
import shlex
import sys
from pathlib import Path

from feature_agents.benchmark import Results, folder, tables
from feature_agents.cli import main
from feature_agents.storage import read_versioned

PAGE = Path("docs/leaderboard.md")
BLOCK = re.compile(r"(```sh\nmarfs (bench .*?)\n```\n\n<!-- tables -->\n).*?(<!-- end -->)", re.S)


def measured(block: re.Match) -> str:
    before, command, after = block.groups()
    words = shlex.split(command.replace("\\\n", " "))
    if code := main(words):
        sys.exit(code)
    out = Path(words[words.index("--out") + 1])
    saved = read_versioned(out / folder.RESULTS, folder.RESULTS_FORMAT)
    results = Results(saved["suite"], saved["tasks"], saved["runs"])
    return f"{before}\n{tables.markdown_sections(tables.sections(results), level=3)}\n{after}"


if __name__ == "__main__":
    PAGE.write_text(BLOCK.sub(measured, PAGE.read_text("utf-8")), "utf-8")
