"""More examples than the corpora have: patterns filled with real names, and sentences with names swapped."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from geolinker.mentions.training.examples import PLACES, Example, Mark
from geolinker.mentions.training.lexicons import english_statistics
from geolinker.names import rules

Tags = Mapping[str, str]
Slots = dict[str, list[str]]

_SLOT = re.compile(r"\{(\w+)\}")
_MARKUP = re.compile(r"(\[|\|\w+\])")
_PLAIN_NAME = re.compile(r"[^\[\]{}|;()/（）]{2,28}")
_COMMONEST = 1500
_RAREST = -17.5  # log probability
_JAPANESE_NAME = re.compile(r"[^A-Za-z]+")


class Patterns:
    """A language's sentence patterns. `names` fill the slots that the file leaves open."""

    def __init__(self, language: str, names: Slots, seed: int) -> None:
        data = rules.read_data(Path(__file__).with_name("data") / f"{language}.toml")
        lines = {"sentence": data["sentence"], **data["slots"]}
        self._slots = {
            **{slot: text.strip().splitlines() for slot, text in lines.items()},
            **{slot: rules.split_list(text) for slot, text in data["choices"].items()},
            **names,
        }
        self._random = random.Random(seed)

    def fill(self, slot: str) -> tuple[str, list[Mark]]:
        text, marks, opened = "", [], []
        for part in _MARKUP.split(self._expand(slot)):
            if part == "[":
                opened.append(len(text))
            elif part.startswith("|"):
                start = opened.pop()
                marks += [] if opened else [_mark(start, len(text), part[1:-1])]
            else:
                text += part
        return text, marks

    def _expand(self, slot: str) -> str:
        text = _SLOT.sub(lambda inner: self._expand(inner[1]), self._random.choice(self._slots[slot.lower()]))
        return text.upper() if slot.isupper() else text.capitalize() if slot.istitle() else text


def _mark(start: int, end: int, tag: str) -> Mark:
    return (
        Mark(start, end, "NOM", PLACES)
        if tag == "NOM"
        else Mark(start, end, "NAME" if tag in PLACES else None, (tag,))
    )


def english_names(world: Iterable[Tags]) -> Slots:
    slots: Slots = defaultdict(list)
    for tags in world:
        name, place = tags.get("name:en", tags["name"]), tags.get("place")
        if not _PLAIN_NAME.fullmatch(name) or "waterway" in tags or place == "county":
            continue
        if place in ("city", "town", "village", "hamlet", "suburb"):
            # Texts name large places more often than small ones.
            slots["town"] += [f"[{name}|LOC]"] * (1 + min(150, int(tags.get("population", 0)) // 15_000))
        else:
            slots[place if place in ("state", "country") else "nature"].append(f"[{name}|LOC]")
    # A Brown cluster holds words that are used alike, so a few seeds bring many of their kind.
    clusters = english_statistics("cluster")
    seeds = {
        "given": "John Maria Henry Susan David Sarah Ahmed Mike Jennifer Peter Anna",
        "family": "Smith Johnson Garcia Miller Anderson Nguyen Schmidt Murphy Kowalski Thompson Patel Olson",
        "noun": "festival budget project program agreement election system crisis industry fire",
        "plural": "officials residents schools businesses troops projects voters relations",
        "role": "teacher officer lawyer farmer teenager worker",
        "quality": "federal private popular modern local peaceful",
        "capitalised": "Health Development Community Energy Youth Safety Business",
    }
    for slot, words in seeds.items():
        wanted = {clusters[word] for word in words.split()} - {0}
        is_cased_alike = str.islower if words.islower() else str.istitle
        alike = [w for w, c in clusters.items() if c in wanted and w.isalpha() and is_cased_alike(w)]
        slots[slot] = alike if slot == "family" else alike[:_COMMONEST]
    frequency = english_statistics("prob")
    slots["word"] = [
        word
        for word, log_probability in frequency.items()
        if word.isalpha() and word.islower() and -10 > log_probability > frequency.get(word.title(), _RAREST)
    ]
    return slots


def japanese_names(japan: Iterable[Tags], world: Iterable[Tags]) -> Slots:
    slots: Slots = defaultdict(list)
    for tags in japan:
        if _PLAIN_NAME.fullmatch(name := tags["name"]) and (slot := _japanese_slot(tags)):
            if slot == "town":
                slots["stem"].append(name[:-1])
                slots[slot] += [f"[{name}|LOC]", f"[{name[:-1]}|LOC]"][: len(name) - 1]
            elif slot == "station":
                slots[slot].append(f"[{name.removesuffix('駅')}駅|FAC]")
            elif slot == "eatery" or (_JAPANESE_NAME.fullmatch(name) and len(name) < 12):
                name_class = {"state": "LOC", "nature": "LOC", "railway": "LINE"}.get(slot, "FAC")
                slots[slot].append(f"[{name}|{name_class}]")
    for tags in world:
        is_major = tags.get("place") in ("country", "city") and int(tags.get("population", 0)) > 300_000
        if is_major and _PLAIN_NAME.fullmatch(tags.get("name:ja", "")):
            slots["country"].append(f"[{tags['name:ja']}|LOC]")
    return slots


def _japanese_slot(tags: Tags) -> str | None:
    name = tags["name"]
    if tags.get("place") in ("city", "town", "village"):
        return "town"
    if tags.get("admin_level") == "4":
        return "state"
    if tags.get("railway") == "station":
        return "station"
    if tags.get("amenity") in ("restaurant", "cafe"):
        return "eatery"
    if tags.get("tourism") in ("hotel", "guest_house"):
        return "lodging"
    if tags.get("natural") in ("peak", "volcano", "water") or tags.get("place") == "island":
        return "nature"
    if "route" in tags and name.endswith("線"):
        return "railway"
    is_sight = {"tourism", "historic", "leisure"} & tags.keys() or tags.get("amenity") == "place_of_worship"
    return "sight" if is_sight and "name:en" in tags else None


def with_other_names(
    examples: Sequence[Example], names: Mapping[tuple[str, ...], Sequence[str]], weight: float, seed: int
) -> Iterator[Example]:
    """The examples with other `names` of the same classes, so that context must decide."""
    choose = random.Random(seed).choice
    for example in examples:
        text, marks, copied = "", [], 0
        for mark in example.marks:
            text += example.text[copied : mark.start]
            swapped = mark.label in ("NAME", None) and mark.classes in names
            words = choose(names[mark.classes]) if swapped else example.text[mark.start : mark.end]
            marks.append(mark._replace(start=len(text), end=len(text) + len(words)))
            text, copied = text + words, mark.end
        if (text := text + example.text[copied:]) != example.text:
            yield example._replace(text=text, marks=marks, weight=example.weight * weight)


def recased(examples: Iterable[Example], weight: float) -> Iterator[Example]:
    """Headlines, notes without capitals, and shouting."""
    for example in examples:
        headline = re.sub(r"(?<![\w'’])[a-z](?=\w\w)", lambda initial: initial[0].upper(), example.text)
        for text, share in ((headline, 0.6), (example.text.lower(), 0.25), (example.text.upper(), 0.15)):
            if len(text) == len(example.text):
                yield example._replace(text=text, weight=example.weight * weight * share)
