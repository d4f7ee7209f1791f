"""A text as the taggers should read it: without its HTML, Markdown and pictographs, at the same offsets."""

import re

BREAK = ";"  # no mention holds one
_GAP = "\n"  # the one character that both tokenizers pass over
_PICTOGRAPHS = "\u2190-\u21ff\u2500-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff"  # also arrows and boxes
_INLINE_TAGS = "a|b|i|u|em|strong|span|mark"
_MARKUP = re.compile(
    rf"""(?=[<>\[\]*_`\#|&•・+\-{_PICTOGRAPHS}])(?:
      (?P<inline> </?(?i:{_INLINE_TAGS})(?:\s[^<>]{{0,500}})?>
        | \[(?=[^\[\]\n]{{1,200}}\]\() | \]\((?:[^()\s]|\([^()\s]{{0,100}}\)){{0,500}}\)  # a link
        | [*`]+ | (?<!\w)_+ | (?<!_)_++(?!\w) | &nbsp;
        | ^(?:\#+\ |・) | (?<!\S)(?<!\S\ )[-+•]\ )  # a heading or a bullet
      | </?[a-z][a-z0-9]*(?:\s[^<>=]{{1,40}}=[^<>]{{0,500}}|\s?/)?> | [<>|{_PICTOGRAPHS}]+
    )""",
    re.VERBOSE | re.MULTILINE,
)


def as_prose(text: str) -> str:
    """Emphasis and links vanish. What parts words, such as a table's bar or an arrow, becomes a BREAK."""
    return _MARKUP.sub(lambda mark: ("" if mark["inline"] else BREAK).ljust(len(mark[0]), _GAP), text)
