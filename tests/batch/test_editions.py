"""Editions whose places point at a register."""

import gzip
import json
import re
from pathlib import Path

import pytest
from lxml import etree

from geolinker.distance import distance_km
from geolinker.documents.formats.tables import cell_point
from geolinker.documents.reading import read_documents

OSM = "https://www.openstreetmap.org/"
TEI = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{}</body><back>{}</back></text></TEI>'
REGISTER = """<listPlace>
<place xml:id="p1"><placeName>Brookmere [Erongo]</placeName>
  <location><placeName key="x">Vaduz</placeName><geo>47,1 9,5</geo></location>
  <location><geo>-22,601 17,1</geo></location></place>
<place xml:id="p2"><placeName>Brookmere</placeName><country>Liechtenstein</country>
  <place xml:id="p3"><placeName>Old Mill</placeName><location><geo>47.3, 9.7</geo></location></place></place>
<place xml:id="p4"><placeName>The Capital</placeName><idno>http://osm.org/node/12</idno></place>
<place xml:id="p5"><placeName>Windhoek</placeName><location><geo>10 10</geo></location>
  <idno type="geonames">42</idno></place>
</listPlace>"""
EXPECTED = [
    (f"{OSM}node/11", -22.601), (f"{OSM}node/13", 47.2), (None, 47.3), (f"{OSM}node/12", 47.1),
    ("https://www.geonames.org/42", 10),
]  # fmt: skip


def letter(attribute, back=""):
    marks = (f'<rs type="place" {attribute.format(n)}>there</rs>' for n in range(1, 6))
    return TEI.format(f"<p>{', '.join(marks)}</p>", back)


def answers(output):
    [document] = map(json.loads, output.splitlines())
    return [(cluster["link"].get("best_url"), cluster["link"].get("lat")) for cluster in document["clusters"]]


@pytest.mark.parametrize(
    ("attribute", "register", "options"),
    [
        ('ref="#p{}"', None, ""),
        ('key="p{}"', "in/places.xml", ""),
        ('ref="../lists/places.xml#p{}"', "lists/places.xml", ""),
        ('ref="renamed.xml#p{}"', "places.xml", ""),
        ('ref="pl:p{}"', "lists/places.xml", "--register lists/places.xml"),
    ],
)
def test_the_register_decides_or_guides_wherever_it_is(link, attribute, register, options):
    for folder in ("in", "lists"):
        Path(folder).mkdir()
    Path("in/a.xml").write_text(letter(attribute, "" if register else REGISTER))
    if register:
        Path(register).write_text(TEI.format(REGISTER, ""))
    assert answers(link(f"in {options}").stdout) == EXPECTED


def test_another_letters_list_is_no_register_and_lost_pointers_are_named(link):
    Path("a.xml").write_text(letter('ref="#p{}"'))
    Path("b.xml").write_text(letter('ref="#p{}"', REGISTER))
    result = link("a.xml")
    assert (set(answers(result.stdout)), "no register has 5 places" in result.stderr) == (
        {(None, None)},
        True,
    )


def test_an_upload_cannot_point_outside_its_folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.xml").write_text(letter('ref="../places.xml#p{}"'))
    (tmp_path / "places.xml").write_text(TEI.format(REGISTER, ""))
    [document] = read_documents([tmp_path / "in"])
    assert not any(cluster.link or cluster.names for cluster in document.clusters)


def test_a_key_gets_a_ref_only_where_the_register_decides(link):
    Path("a.xml").write_text(letter('key="p{}"', REGISTER))
    link("a.xml -o b.xml")
    marks = etree.parse("b.xml").findall(".//{*}rs")
    assert [mark.get("ref") for mark in marks] == [
        None,
        None,
        None,
        f"{OSM}node/12",
        "https://www.geonames.org/42",
    ]


def test_linking_a_register_adds_each_places_idno_once(link):
    Path("places.xml").write_text(TEI.format(REGISTER, ""))
    link("places.xml -o once.xml")
    link("once.xml -o twice.xml")
    xml = Path("once.xml").read_text()
    places = etree.parse("once.xml").findall(".//{*}place")
    assert [place.findtext("{*}idno[@type='URI']") for place in places] == [
        f"{OSM}node/11",
        f"{OSM}node/13",
        None,
        None,
        None,
    ]
    assert [etree.QName(child).localname for child in places[1]] == ["placeName", "country", "idno", "place"]
    assert re.sub('<idno type="URI".*?</idno>|<!--.*-->\n', "", xml) == Path("places.xml").read_text()
    assert Path("twice.xml").read_text() == xml


@pytest.mark.parametrize("edition", ["letters-de", "letters-en"])
def test_published_letters_are_linked_where_their_register_says(link, shared_data, edition):
    folder = shared_data / "field/tei"
    register = etree.fromstring(gzip.decompress((folder / f"{edition}-places.xml.gz").read_bytes()))
    points = {
        place.get("{http://www.w3.org/XML/1998/namespace}id"): cell_point(geo)
        for place in register.iterfind(".//{*}place")
        if (
            geo := place.findtext(
                "{*}location[@type='coords']/{*}geo" if edition == "letters-de" else ".//{*}geo"
            )
        )
    }
    link(f"{folder / edition} -o out.jsonl")
    marked = [
        (cluster.link, points[id])
        for document in read_documents(["out.jsonl"])
        for cluster in document.clusters
        for _ in cluster.mentions
        if (id := cluster.extra.get("ref", "").rpartition("#")[2]) in points
    ]
    there = sum(
        link.lat is not None and distance_km(link.lat, link.lon, *point) < 1 for link, point in marked
    )
    assert there >= 0.95 * len(marked) > 20
