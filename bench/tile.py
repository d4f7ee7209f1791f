"""Make a large extract by tiling a real one: `python -m bench.tile EXTRACT COPIES OUTPUT.osm.pbf`.

The first copy is the extract itself, renumbered. The others are moved, and have other ids and other names,
except that generic words and names that the extract repeats stay as they are. So "Main Street" and 八幡神社
grow with the copies, as they do in a country, while most names are new.
"""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from itertools import chain, zip_longest
from pathlib import Path

import click
import numpy as np
import osmium

from bench.gazetteers import EXTRACTS, extract_of
from geolinker.disk.files import atomic_output
from geolinker.names.folding import fold
from geolinker.names.generics import sense_of_word
from geolinker.names.indexing import is_name_key

_TAGS_MARK, _POSITION_MARK = "\x01", "\x02"
_ID_MARKS = {"n": "\x03", "w": "\x04", "r": "\x05"}
_HIGHEST_IDS = {"n": 13 * 10**9, "w": 14 * 10**8, "r": 2 * 10**7}  # as in OpenStreetMap
_ID_DIGITS = 11
_ID_STEP = 10**4  # a copy's ids are moved by a multiple of this, so their last digits stay
_MOVED_DIGITS = 7
_POSITION = _POSITION_MARK + "0000.0000000 y0000.0000000"
_REFERENCE = re.compile(r"(?<![^,NM])[nwr]-?\d+")
_ESCAPE = re.compile("%([0-9a-f]+)%")
_WORD = re.compile(r"[^\W\d_]+")
_TO_ESCAPE = {ord(character): f"%{ord(character):x}%" for character in " ,=@%\n\r\t"}
_ALPHABETS = (
    "aeiou",
    "bcdfghklmnprstvz",
    "аеиоу",
    "бвгдзклмнпрст",
    "山川田中大小東西南北上下野原本松井高島木",
)


class _Template:
    """An extract as OPL text, in which a copy only has to fill in ids, positions and names."""

    def __init__(self, extract: Path, copies: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            text = Path(folder, "extract.opl")
            with osmium.SimpleWriter(osmium.io.File(str(text), "opl,add_metadata=false")) as writer:
                osmium.apply(str(extract), writer)
            rows = [line.split(" ") for line in text.read_text().splitlines()]
        numbers, self.spans = _renumbering(rows, copies)
        lines: dict[str, list[str]] = {"n": [], "w": [], "r": []}
        self.tags: dict[str, list[str]] = {"n": [], "w": [], "r": []}
        for head, tags, rest, *_ in rows:
            if "name" in tags:
                self.tags[head[0]].append(tags)
            members = _POSITION if head[0] == "n" else _REFERENCE.sub(lambda match: numbers[match[0]], rest)
            lines[head[0]].append(f"{numbers[head]} v1 {_TAGS_MARK if 'name' in tags else tags} {members}\n")
        self.texts = {kind: "".join(its_lines).encode() for kind, its_lines in lines.items()}
        self.positions = np.array(
            [(float(row[2][1:]), float(row[3][1:])) for row in rows if row[0][0] == "n"]
        )
        self.names = Counter(re.findall("[T,]name=([^,\n]*)", "\n".join(chain(*self.tags.values()))))

    def copy(self, kind: str, number: int) -> bytes:
        text = self._renumbered(self._moved(number) if kind == "n" else self.texts[kind], number)
        vary = _variation(number)
        tags = [self._varied(tags, vary, number) if number else tags for tags in self.tags[kind]]
        between = text.split(_TAGS_MARK.encode())
        return b"".join(chain.from_iterable(zip_longest(between, map(str.encode, tags), fillvalue=b"")))

    def _renumbered(self, template: bytes, number: int) -> bytes:
        text = np.frombuffer(template, np.uint8).copy()
        for letter, mark in _ID_MARKS.items():
            starts = np.flatnonzero(text == ord(mark))
            text[starts] = ord(letter)
            carry = np.full(len(starts), number * self.spans[letter] // _ID_STEP, np.uint32)
            for column in range(_MOVED_DIGITS, 0, -1):
                carry, digits = np.divmod(carry + text[starts + column] - ord("0"), 10)
                text[starts + column] = digits + ord("0")
        return text.tobytes()

    def _moved(self, number: int) -> bytes:
        """Copies are spread evenly over the globe, south of the original."""
        lon, lat = self.positions.T
        lon = (lon + 180 + 360 * (number * 0.7548777 % 1)) % 360 - 180 if number else lon
        lat = lat - max(lat.min() + 60, 0) * (number * 0.5698403 % 1)
        text = np.frombuffer(self.texts["n"], np.uint8).copy()
        starts = np.flatnonzero(text == ord(_POSITION_MARK))
        text[starts] = ord("x")
        for offset, degrees in ((1, lon), (15, lat)):
            text[starts[degrees < 0] + offset] = ord("-")
            units = np.abs(degrees * 1e7).round().astype(np.uint32)
            for column in (11, 10, 9, 8, 7, 6, 5, 3, 2, 1):
                text[starts + (offset + column)] = units % 10 + ord("0")
                units //= 10
        return text.tobytes()

    def _varied(self, text: str, vary: Callable[[re.Match[str]], str], number: int) -> str:
        tags = dict(pair.split("=") for pair in text[1:].split(","))
        if self.names[tags.get("name", "")] < 5 or not _is_common(text):
            for key in filter(is_name_key, tags):
                name = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), tags[key])
                tags[key] = _WORD.sub(vary, name).translate(_TO_ESCAPE)
        if re.fullmatch(r"Q\d+", item := tags.get("wikidata", "")):
            tags["wikidata"] = f"Q{(int(item[1:]) + number * 4_000_037) % 999_999_999 + 1}"
        if "wikipedia" in tags:
            tags["wikipedia"] += f"_{number}"
        return "T" + ",".join(map("=".join, tags.items()))


def _renumbering(rows: list[list[str]], copies: int) -> tuple[dict[str, str], dict[str, int]]:
    """A new id for each element and member, such as "w12", and the span of ids that a copy has of each type.

    The gaps between ids shrink so that all copies together cover OpenStreetMap's range, as sparsely as one
    extract of their size does.
    """
    found = {match[0] for row in rows for field in (row[0], row[2]) for match in _REFERENCE.finditer(field)}
    numbers, spans = {}, {}
    for kind, mark in _ID_MARKS.items():
        ids = sorted(int(name[1:]) for name in found if name[0] == kind) or [0]
        spans[kind] = (max(_HIGHEST_IDS[kind] // copies, len(ids)) // _ID_STEP + 1) * _ID_STEP
        shrinking = (spans[kind] - len(ids)) / (ids[-1] - ids[0] + 1)
        numbers |= {
            f"{kind}{old}": f"{mark}{rank + int((old - ids[0]) * shrinking):0{_ID_DIGITS}d}"
            for rank, old in enumerate(ids, 1)
        }
    return numbers, spans


def _is_common(tags: str) -> bool:
    """A name that is repeated only because a line comes in segments is common in one case in eight."""
    is_line = re.search("[T,](highway|waterway|railway)=", tags)
    name = re.search("[T,]name=([^,]*)", tags)
    return not is_line or (name is not None and sum(name[1].encode()) % 8 == 0)


def _variation(number: int) -> Callable[[re.Match[str]], str]:
    """Changes two letters of a word, the same ones wherever a copy has that word."""
    varied: dict[str, str] = {}

    def vary(match: re.Match[str]) -> str:
        word = match[0]
        if word not in varied:
            letters, chance = list(word), random.Random(f"{number} {word}")
            for _ in range(0 if sense_of_word(fold(word)) else 2):
                at = chance.randrange(max(len(word) * 2 // 3, 1))  # an ending is often generic
                default = _ALPHABETS[-1] if word[at] >= "\u3400" else word[at]
                alphabet = next((found for found in _ALPHABETS if word[at].lower() in found), default)
                letters[at] = chance.choice(alphabet)
            varied[word] = "".join(letters)
        return varied[word]

    return vary


def merge_extracts(data: Path, folder: Path) -> Path:
    """The six largest real extracts as one file in this folder, with the newest version of each element."""
    merger, merged = osmium.MergeInputReader(), folder / "merged.osm.pbf"
    for region in EXTRACTS[:6]:
        merger.add_file(str(extract_of(region, data)))
    with osmium.SimpleWriter(str(merged), overwrite=True) as writer:
        merger.apply(writer, simplify=True)
    return merged


def tile(extract: Path, copies: int, output: Path) -> None:
    template = _Template(extract, copies)
    header = osmium.io.Header()
    header.set("sorting", "Type_then_ID")
    with atomic_output(output, [extract]) as draft, osmium.SimpleWriter(str(draft), header=header) as writer:
        for kind in "nwr":
            for number in range(copies):
                text = template.copy(kind, number)
                with osmium.io.Reader(osmium.io.FileBuffer(text, "opl")) as reader:
                    osmium.apply(reader, writer)


@click.command()
@click.argument("extract", type=click.Path(exists=True, path_type=Path))
@click.argument("copies", type=click.IntRange(1))
@click.argument("output", type=click.Path(path_type=Path))
def main(extract: Path, copies: int, output: Path) -> None:
    tile(extract, copies, output)


if __name__ == "__main__":
    main()
