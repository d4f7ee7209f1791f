"""A sentence's clauses, so that a day or a place goes only to the event that it is said of."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from geolinker.events.english.dates import WEEKDAYS
from geolinker.events.english.words import CLASS_OF_WORD, Token

_SUBORDINATING = frozenset(
    {"after", "before", "since", "until", "while", "when", "following", "because", "although", "though", "if",
     "whether", "where", "as", "which", "who", "whose", "during", "despite", "amid"}
)  # fmt: skip
_BREAKS = frozenset({",", ";", ":", "—", "–", "and", "but", "that"})
_AUXILIARIES = frozenset({"be", "have", "do", "modal"})
_BEFORE_NOUNS = frozenset({"article", "possessive", "of", "preposition"})
_REPORTING = frozenset(
    {"say", "tell", "announce", "report", "confirm", "state", "add", "claim", "write", "reveal"}
)
# These look like a simple present, and may be about the past.
_NOT_PRESENT = frozenset(
    {"was", "has", "have", "could", "would", "put", "hit", "cut", "set", "shut", "hurt", "quit", "spread",
     "read", "let", "cost", "burst", "split", "beat", "shed", "upset", "cast", "broadcast", "bid", "wound",
     "fell", "saw", "found", "lay"}
)  # fmt: skip


class Clause(NamedTuple):
    tokens: list[Token]
    verbs: list[Token]  # auxiliaries too

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def opening(self) -> str:
        """The word that joins it to the sentence, or else its first."""
        words = [token.lower for token in self.tokens if token.lower.isalpha() and token.lower not in _BREAKS]
        joints = [
            token.lower for token in self.tokens[:2] if token.lower in _BREAKS and token.lower.isalpha()
        ]
        return words[0] if words and words[0] in _SUBORDINATING else next(iter(joints + words), "")

    @property
    def is_subordinate(self) -> bool:
        return self.opening in _SUBORDINATING or self.opening == "to"

    @property
    def is_reporting(self) -> bool:
        return bool(self.verbs) and is_reporting(self.verbs[-1])

    @property
    def is_ahead(self) -> bool:
        """Whether it is about what has yet to happen."""
        if self.opening == "to" or any(verb.lower in ("will", "shall") for verb in self.verbs):
            return True
        if len(self.verbs) != 1 or self.is_reporting:
            return False
        # "The trial opens on Friday", and "They face trial on Friday".
        [verb] = self.verbs
        return verb.lower not in _NOT_PRESENT and (verb.lower.endswith("s") or verb.lower == verb.word.lemma)

    @property
    def hides_its_tense(self) -> bool:
        """ "It could open on Friday" and "He is flying on Friday" do not say which Friday."""
        words = [verb.lower for verb in self.verbs]
        if not words or self.is_ahead or "have" in words:
            return False
        if words[0] in ("is", "are"):
            return len(words) > 1 and words[1].endswith("ing")
        is_refusal = words[0] in ("could", "would") and any(each.lower == "not" for each in self.tokens)
        return CLASS_OF_WORD.get(words[0]) == "modal" and not is_refusal

    @property
    def lacks_subject(self) -> bool:
        words = (
            token for token in self.tokens if token.lower not in _BREAKS and not token.lower.endswith("ly")
        )
        return next(words, None) in self.verbs


def is_reporting(token: Token) -> bool:
    return token.word.lemma in _REPORTING


def is_verb(tokens: Sequence[Token], at: int, is_event: bool = False) -> bool:
    """By the word's usual part of speech, its ending and the word before."""
    token, before = tokens[at], CLASS_OF_WORD.get(tokens[at - 1].lower) if at else None
    if token.lower in CLASS_OF_WORD:
        is_other_word = at > 0 and (
            token.text.istitle() or (token.lower == "am" and tokens[at - 1].lower != "i")
        )
        return CLASS_OF_WORD[token.lower] in _AUXILIARIES and not is_other_word
    uses = token.word.uses
    if not uses.verb or before in _BEFORE_NOUNS or (at and token.text[0].isupper()):
        return False
    if token.lower.endswith("ing"):
        return before == "be" or (at > 0 and tokens[at - 1].text == ",")
    is_past = token.lower != token.word.lemma and not token.lower.endswith("s")
    after_helper = before in _AUXILIARIES or before == "to"
    return is_past or (is_event and after_helper) or uses.verb > 2 * (uses.noun + uses.adjective)


def clauses_of(tokens: Sequence[Token], event_starts: Container[int]) -> list[Clause]:
    """Cut at every joint, and give the pieces that have no verb back to a neighbour."""
    pieces: list[Clause] = []
    for at, token in enumerate(tokens):
        begins_infinitive = token.lower == "to" and at + 1 < len(tokens) and _is_plain_verb(tokens[at + 1])
        is_joint = token.lower in _BREAKS or token.lower in _SUBORDINATING or begins_infinitive
        is_joint = is_joint or bool(
            pieces and pieces[-1].is_reporting and _begins_report(tokens[at - 1], token)
        )
        if not pieces or (is_joint and any(each.lower not in _BREAKS for each in pieces[-1].tokens)):
            pieces.append(Clause([], []))
        pieces[-1].tokens.append(token)
        if is_verb(tokens, at, token.start in event_starts):
            pieces[-1].verbs.append(token)
    clauses: list[Clause] = []
    waiting: list[Clause] = []
    for piece in pieces:
        if not piece.verbs:
            waiting.append(piece)
        elif (not clauses and not piece.is_subordinate and not _is_aside(waiting)) or _continues(
            waiting, piece
        ):
            clauses.append(
                Clause([token for each in (*waiting, piece) for token in each.tokens], piece.verbs)
            )
            waiting = []
        else:
            _attach(waiting, clauses)
            clauses.append(piece)
            waiting = []
    _attach(waiting, clauses)
    return clauses


def _is_plain_verb(token: Token) -> bool:
    return token.text == token.word.lemma and token.word.uses.verb > token.word.uses.noun / 2


def _begins_report(before: Token, token: Token) -> bool:
    """As in "police say a ferry sank". In "police said Monday", the day is still that of the saying."""
    is_subject = token.text[0].isupper() or CLASS_OF_WORD.get(token.lower) in ("article", "pronoun")
    return is_subject and before.word.lemma == "say" and token.text not in WEEKDAYS


def _is_aside(waiting: list[Clause]) -> bool:
    return any(piece.is_subordinate for piece in waiting)


def _continues(waiting: list[Clause], piece: Clause) -> bool:
    """Whether the pieces are the subject of the next, as in "a school, in Orn, has collapsed"."""
    if not waiting or waiting[0].is_subordinate or piece.is_subordinate or piece.tokens[0].text != ",":
        return False
    is_participle = piece.verbs[0].lower.endswith("ing")
    return not is_participle and (piece.lacks_subject or waiting[0].opening in ("that", "and", "but"))


def _attach(waiting: list[Clause], clauses: list[Clause]) -> None:
    """A phrase such as "after the fire on Monday" stays apart, since its day is the fire's."""
    for piece in waiting:
        if clauses and not piece.is_subordinate:
            clauses[-1].tokens.extend(piece.tokens)
        else:
            clauses.append(piece)
