"""The code of a state or a province after a town's name: "London, ON"."""

import re

from geolinker.mentions.language import Language

_CODE = re.compile(r",[ \t]*([A-Z]{2,3})\b(?![-'’])")
_MORE_CAPITALS = re.compile(r" [A-Z]{2,}\b")


def region_code_after(text: str, end: int, language: Language) -> re.Match[str] | None:
    """Its first group is the code. Among other capitals, IN and OR are only words."""
    code = _CODE.match(text, end)
    if code and code[1] in language.table("region_codes"):
        is_shouted = text[end - 1].isupper() and _MORE_CAPITALS.match(text, code.end())
        return None if is_shouted else code
    return None
