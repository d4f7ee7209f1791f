"""Marking the corrected names that the mention finder passed over."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from geolinker.documents.model import Document, Mention
from geolinker.linking.corrections.model import Correction
from geolinker.names.characters import UNSPACED
from geolinker.names.folding import fold
from geolinker.names.parsing import parse_name

# A word, a punctuation mark, or one character of a script that has no spaces.
_TOKEN = re.compile(rf"(?:(?!{UNSPACED.pattern})[\w\u0300-\u036f])+|\S")
_BEFORE_A_SENTENCE = frozenset('.!?:"“„«‘(')
_REMEMBERED_TOKENS = 2**16

_Token = re.Match[str]
_Keys = tuple[str, ...]


class ListedNames:
    """The names that some corrections give a place."""

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self._by_keys: dict[_Keys, list[Correction]] = {}
        for each in corrections:
            says_where = each.answer.tag != "NOT_FOUND" and not each.replaces
            if says_where and len(each.name) > 1 and not parse_name(each.name).is_generic:
                self._by_keys.setdefault(_keys_of(each.name), []).append(each)
        self._most_tokens = {keys[0]: len(keys) for keys in sorted(self._by_keys, key=len)}  # by the first

    def missed_in(self, found: Document, given: Sequence[Mention]) -> list[Mention]:
        """New mentions. One may replace found mentions that are only a piece of it, but no `given` one."""
        spans = list(self._spans(found)) if self._by_keys else []
        if not spans:
            return []
        covering: dict[int, list[Mention]] = {}  # by character
        for mention in found.mentions or ():
            for position in mention.offsets:
                covering.setdefault(position, []).append(mention)
        fixed, text = {mention.id for mention in given}, found.text or ""

        def is_missed(start: int, end: int) -> bool:
            met = (mention for position in range(start, end) for mention in covering.get(position, ()))
            return all(mention.id not in fixed and _is_a_piece(mention, start, end) for mention in met)

        return [
            Mention(f"listed{start}", start, end, text[start:end], form="NAME")
            for start, end in spans
            if is_missed(start, end)
        ]

    def _spans(self, document: Document) -> Iterator[tuple[int, int]]:
        """From left to right, the longest name at each word."""
        tokens = list(_TOKEN.finditer(document.text or ""))
        keys = tuple(_key(token[0]) for token in tokens)

        def stands_at(first: int, stop: int) -> bool:
            is_lower_case = "".join(token[0] for token in tokens[first:stop]).islower()
            return any(
                each.holds_in(document) and (each.name.islower() or not is_lower_case)
                for each in self._by_keys.get(keys[first:stop], ())
            ) and not (stop == first + 1 and _may_be_another_word(tokens, first))

        free_from = 0
        for first, key in enumerate(keys):
            if first >= free_from and key in self._most_tokens:
                stops = range(min(first + self._most_tokens[key], len(keys)), first, -1)
                if stop := next((stop for stop in stops if stands_at(first, stop)), None):
                    yield tokens[first].start(), tokens[stop - 1].end()
                    free_from = stop


def _is_a_piece(mention: Mention, start: int, end: int) -> bool:
    own_start, own_end = mention.start or 0, mention.end or 0
    return start <= own_start and own_end <= end and own_end - own_start < end - start


def _keys_of(name: str) -> _Keys:
    """Less an article that makes no difference to the name."""
    first, *rest = tokens = list(_TOKEN.finditer(name))
    has_article = rest and fold(name[first.end() :]) == fold(name) and first[0].isalpha()
    return tuple(_key(token[0]) for token in (rest if has_article else tokens))


@lru_cache(_REMEMBERED_TOKENS)
def _key(token: str) -> str:
    return fold(token) or token


def _may_be_another_word(tokens: Sequence[_Token], position: int) -> bool:
    """Whether a capitalised word may be an ordinary one, or a person's: "Reading is fun", "Ann Reading"."""

    def opens_a_sentence(at: int) -> bool:
        return at == 0 or tokens[at - 1][0] in _BEFORE_A_SENTENCE

    def is_capitalised(at: int) -> bool:
        return 0 <= at < len(tokens) and tokens[at][0].istitle() and len(tokens[at][0]) > 1

    follows_a_name = is_capitalised(position - 1) and not opens_a_sentence(position - 1)
    is_doubtful = opens_a_sentence(position) or follows_a_name or is_capitalised(position + 1)
    return tokens[position][0][0].isupper() and is_doubtful
