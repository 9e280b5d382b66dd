"""Show users' text to people."""

import re

# Control characters, line separators, marks that reorder text, and what is no character at all.
_UNSHOWABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


def visible(text: str) -> str:
    """`text` with the characters that would steer a terminal spelt out, as in `\\x1b`."""
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], text)
