"""A made-up map on a real border, and random edits of every kind to it."""

from copy import deepcopy
from random import Random

import osmium
from osmium.osm import mutable

NAMES = ["Vaduz", "Schaan", "Buchs", "Rhein", "Orrin", "Mill Road", "Millroad", "Oak Park", "Bad Orrin", "Au"]
POINTS = [
    {"amenity": "cafe"},
    {"place": "town", "population": "5000"},
    {"place": "village"},
    {"place": "suburb"},
    {"railway": "station"},
    {"highway": "bus_stop"},
    {"natural": "peak", "wikidata": "Q1844"},
    {"tourism": "museum", "is_in:city": "Orrin", "addr:country": "LI"},
    {"shop": "bakery", "is_in:suburb": "Au"},
    {"public_transport": "platform", "train": "yes", "wikidata": "Q7"},
]
LINES = [{"highway": "residential"}, {"highway": "primary", "ref": "A 1"}, {"waterway": "river"}]
AREAS = [{"building": "yes"}, {"leisure": "park"}, {"place": "village"}]
CODES = {"2": {"ISO3166-1": "LI"}, "4": {"ISO3166-2": "CH-SG"}}
WEST, SOUTH, SIDE = 9.42, 47.08, 0.16


class EditedMap:
    """Elements by their type's letter and id. A deleted one has no tags."""

    def __init__(self, seed):
        self.chance, self.elements, self._last = Random(seed), {}, 0
        for lon, lat in ((WEST, SOUTH), (WEST + SIDE, SOUTH + SIDE)):  # these stay, and mark its area
            self._add("n", tags={}, at=(lon, lat), is_fixed=True)
        for make in [self._point, self._line, self._area] * 12 + [self._boundary, self._relation] * 8:
            make()

    def edit(self, count):
        """Returns the elements that changed."""
        before = deepcopy(self.elements)
        edits = [self._point, self._line, self._area, self._boundary, self._relation]
        edits += [self._move, self._retag, self._delete, self._change_members, self._change_kind] * 3
        for _ in range(count):
            self.chance.choice(edits)()
        changed = [key for key, element in self.elements.items() if element != before.get(key)]
        for key in changed:
            self.elements[key]["version"] += 1
        return changed

    def write(self, path, keys=None):
        """The elements that there are or, into a file of changes, these."""
        with osmium.SimpleWriter(str(path), overwrite=True) as writer:
            for letter, id in sorted(keys or self._live(), key=lambda key: ("nwr".index(key[0]), key[1])):
                element = self.elements[letter, id]
                common = {"id": id, "version": element["version"], "tags": element["tags"] or {}}
                common["visible"] = element["tags"] is not None
                if letter == "n":
                    writer.add(mutable.Node(location=element["at"], **common))
                elif letter == "w":
                    writer.add(mutable.Way(nodes=[member[1] for member in element["members"]], **common))
                else:
                    writer.add(mutable.Relation(members=element["members"], **common))
        return path

    def _add(self, letter, **element):
        self._last += self.chance.choice([1, 1, 1000])
        self.elements[letter, self._last] = {"version": 1, **element}
        return letter, self._last

    def _live(self, letters="nwr"):
        return [key for key, one in self.elements.items() if key[0] in letters and one["tags"] is not None]

    def _any(self, letters):
        letter = self.chance.choice(letters)
        keys = [key for key in self._live(letter) if "is_fixed" not in self.elements[key]]
        return self.elements[self.chance.choice(keys)]

    def _spot(self, near=None, reach=SIDE):
        lon, lat = near or (WEST + SIDE / 2, SOUTH + SIDE / 2)
        return tuple(round(axis + self.chance.uniform(-reach, reach) / 2, 5) for axis in (lon, lat))

    def _tags(self, tags):
        chance, tags = self.chance, {key: value for key, value in tags.items() if key != "name"}
        if chance.random() < 0.8:
            tags["name"] = chance.choice(NAMES)
        if chance.random() < 0.2:
            tags["alt_name"] = f"{chance.choice(NAMES)} {chance.randrange(9)}"
        if chance.random() < 0.4:
            tags |= {
                "addr:housenumber": chance.choice(["1", "2a", "1-5"]),
                "addr:street": chance.choice(["", *NAMES[4:7]]),
            }
        return tags

    def _way(self, spots, tags, is_closed=False):
        members = [(*self._add("n", tags={}, at=spot), "") for spot in spots]
        return self._add("w", tags=tags, members=members + members[:is_closed])

    def _ring(self, half):
        lon, lat = self._spot(reach=SIDE - 2 * half)
        return [
            (lon + east * half, lat + north * half) for east, north in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]

    def _point(self):
        at = self._spot(
            reach=self.chance.choice([SIDE, SIDE / 16])
        )  # where they crowd, namesakes form groups
        self._add("n", tags=self._tags(self.chance.choice(POINTS)), at=at)

    def _line(self):
        start = self._spot(reach=SIDE / 8)
        self._way([self._spot(start, 0.01) for _ in range(3)], self._tags(self.chance.choice(LINES)))

    def _area(self):
        self._way(self._ring(0.002), self._tags(self.chance.choice(AREAS)), is_closed=True)

    def _boundary(self):
        level = self.chance.choice("2467888")
        ring = self._way(self._ring(0.16 / int(level) * 0.9), {}, is_closed=True)
        label = self.chance.choice([key for key in self._live("n") if self.elements[key]["tags"]])
        tags = {
            "type": "boundary",
            "boundary": "administrative",
            "admin_level": level,
            **CODES.get(level, {}),
        }
        role = self.chance.choice(["label", "admin_centre"])
        self._add("r", tags=self._tags(tags), members=[(*ring, "outer"), (*label, role)])

    def _relation(self):
        tags, letters = self.chance.choice(
            [
                ({"type": "route", "route": "bus"}, "nww"),
                ({"type": "route_master", "route_master": "bus"}, "rr"),
                ({"type": "multipolygon", "building": "yes"}, "w"),
                ({"type": "public_transport", "public_transport": "stop_area"}, "nn"),
            ]
        )
        self._add("r", tags=self._tags(tags), members=[self._member(letter) for letter in letters])

    def _member(self, letter):
        return (*self.chance.choice(self._live(letter)), "outer" if letter == "w" else "")

    def _move(self):
        node = self._any("n")
        node["at"] = self._spot(node["at"], self.chance.choice([0.0001, 0.02]))

    def _retag(self):
        element = self._any("nwr")
        element["tags"] = self._tags(
            {key: value for key, value in element["tags"].items() if "addr:" not in key}
        )

    def _change_kind(self):
        node = self._any("n")
        node["tags"] = self.chance.choice(POINTS) | {"name": node["tags"].get("name", "Au")}

    def _delete(self):
        self._any("nnwr")["tags"] = None

    def _change_members(self):
        members = self._any("wr")["members"]
        if len(members) > 2 and self.chance.random() < 0.5:
            members.pop(self.chance.randrange(len(members)))
        else:
            members.append(self._member(members[0][0]))
