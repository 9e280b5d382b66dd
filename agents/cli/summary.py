"""What `marfs select` prints: plain text with no markup, or one JSON object."""

import json
import shutil
import sys
import textwrap

from ..report import Result, words
from ..report.files import KIND
from ..storage import VERSION
from ..text import visible

_WIDEST = 100
_LONGEST_ALIGNED_NAME = 40


def as_json(result: Result) -> str:
    """`result.json` without what only the plots need."""
    fields = {"format": KIND, "version": VERSION, **result.to_dict()}
    del fields["curves"], fields["replay"]
    return json.dumps(fields, allow_nan=False)


def as_text(result: Result) -> str:
    """What was done, and then the answer, which so stays on the screen."""
    paragraphs = [
        _sentences([*words.about_data(result), *words.about_search(result)]),
        _columns(result),
        _scores(result),
        _sentences([words.verdict(result), words.steadiness(result)]),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _sentences(sentences: list[str]) -> list[str]:
    """Wrapped on a terminal only, so that a search of a saved output finds whole sentences."""
    if not sys.stdout.isatty():
        return [visible(sentence) for sentence in sentences if sentence]
    width = min(_WIDEST, shutil.get_terminal_size().columns)
    wrapper = textwrap.TextWrapper(width, subsequent_indent="  ", break_on_hyphens=False)
    return [line for sentence in sentences for line in wrapper.wrap(visible(sentence))]


def _columns(result: Result) -> list[str]:
    chosen = result.chosen()
    names = [visible(feature.name) for feature in chosen]
    width = min(_LONGEST_ALIGNED_NAME, max(map(len, names)))
    lines = [f"{words.headline(result)} (best first):"]
    for name, feature in zip(names, chosen, strict=True):
        share = words.percent(feature.stability)
        lines.append(f"  {name:{width}}  {share:>4} of folds" if share else f"  {name}")
    return lines


def _scores(result: Result) -> list[str]:
    if (held_out := result.held_out) is None:
        return []
    lines = [f"  {label:16}{words.number(score)}" for label, score in words.comparison(result)]
    lines[0] += f"  (95% interval {words.number(held_out.low)} to {words.number(held_out.high)})"
    return [f"Held-out {words.metric_name(result)}, on rows that the search never saw:", *lines]
