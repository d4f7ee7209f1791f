"""An invented land with namesakes in it, and a way to write documents about it."""

import re

from geolinker import Cluster, Document, Mention
from tests.worlds import boundary, node, square, way

ELEMENTS = [
    *boundary(1, square(45, 10, 6), 2, {"ISO3166-1": "XA", "ISO3166-1:alpha2": "XA"}, name="Ardland"),
    *boundary(2, square(48, 10, 2), 4, {"ISO3166-2": "XA-NM"}, name="Normark", population="3000000"),
    *boundary(3, square(42, 10, 2), 4, name="Orlin Province", population="1500000"),
    node(10, 42, 10, name="Orlin", place="city", population="500000"),
    node(11, 42.5, 10.5, name="Millbrook", place="town", population="30000"),
    node(12, 42.53, 10.52, name="Tessaly", place="village"),
    node(13, 42.48, 10.55, name="Corvane", place="village"),
    node(14, 42.501, 10.501, name="Hotel Linde", tourism="hotel"),
    node(20, 48.5, 9.5, name="Millbrook", place="village", population="2000"),
    node(21, 48.53, 9.52, name="Quenby", place="village"),
    node(22, 48.48, 9.55, name="Harrowmere", place="town", population="12000"),
    node(23, 48.501, 9.501, name="Hotel Linde", tourism="hotel"),
    node(24, 48.483, 9.553, name="Falkenstein Castle", historic="castle", wikidata="Q1"),
    node(25, 48.481, 9.551, name="Harrowmere Municipal Folklore Museum", tourism="museum"),
    node(27, 48.482, 9.552, name="Kunsthalle Normark", tourism="gallery"),
    node(28, 48.531, 9.524, name="Quenby", highway="residential"),
    node(26, 47, 11, name="None", place="village"),
    way(30, [(48.479, 9.549), (48.479, 9.555)], name="Cooper Street", highway="residential"),
    way(31, [(42.001, 10.001), (42.001, 10.005)], name="Cooper Street", highway="residential"),
    *(
        node(100 + n, 40.2 + n % 15 * 0.6, 5 + n // 15 * 0.3, name="Trinity Chapel", building="chapel")
        for n in range(150)
    ),
    node(300, 48.532, 9.521, name="Trinity Chapel", building="chapel"),
    node(399, 45, 20, name="Eastmarch", place="region"),
    node(400, -17, 179.95, name="Vatulo", place="village"),
    node(401, -17, -179.95, name="Nakoro", place="village"),
    node(402, -17, 170, name="Nakoro", place="village", population="900"),
]


def written(text, id="note"):
    """A document with a cluster for each [name] or [nominal|TYPE] of the text."""
    plain, mentions = "", []
    for before, words, mention_type in re.findall(r"([^\[]*)(?:\[([^|\]]+)\|?(\w*)\])?", text):
        plain += before
        if words:
            mentions.append(
                Mention(f"m{len(mentions)}", len(plain), len(plain) + len(words), words, mention_type or None)
            )
            plain += words
    clusters = [Cluster(f"c{mention.id}", [mention.id]) for mention in mentions if mention.is_linkable]
    return Document(id, text=plain, mentions=mentions, clusters=clusters)


def short(link):
    """A link as "node/1", "PART_OF node/1" or "NOT_FOUND"."""
    element = (link.best_url or "").removeprefix("https://www.openstreetmap.org/")
    return element if link.tag == "MATCH" else f"{link.tag} {element}".strip()


def answers(document):
    return [short(cluster.link) for cluster in document.clusters]
