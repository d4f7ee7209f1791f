"""Documents for the tests of ATD-MCL, brat and CoNLL."""

from hypothesis import strategies as st

from geolinker.documents.model import Cluster, Document, Link, Mention
from geolinker.documents.reading import read_documents
from geolinker.documents.writing import write_documents
from tests.agreement.builders import links

TEXT = "We saw Vaduz Castle, a fortress. It is in Upper\nValley.\n\n𠮷野山へ行った。Trains run."


def trip():
    def mention(id, words, type, **fields):
        return Mention(id, TEXT.index(words), TEXT.index(words) + len(words), words, type, **fields)

    castle = Link("MATCH", "osm", "https://www.openstreetmap.org/way/1", lat=47.1, lon=9.5, confidence=0.9)
    return Document(
        "trips/day 1",
        text=TEXT,
        mentions=[
            mention("m-1", "Vaduz Castle", "FAC_NAME"),
            mention("m-2", "a fortress", "FAC_NOM", attributive=True),
            mention("m-3", "It", "DEICTIC"),
            mention("m-4", "Upper\nValley", "LOC_NAME", specificity="HIE_AMB"),
            mention("m-5", "𠮷野山", None),
            mention("m-6", "Trains", "TRANS_NOM", specificity="GENERIC"),
        ],
        clusters=[
            Cluster("c1", ["m-1", "m-2", "m-3"], ["Vaduz Castle"], "FAC", [("m-1", "m-2")], link=castle),
            Cluster("c2", ["m-4"], type="LOC", link=Link("NOT_FOUND")),
            Cluster("c3", ["m-5"], type="UNK"),
        ],
    )


def through(format, document, folder):
    path = folder / {"atd": "out.json", "conll": "out.conll", "brat": "out"}[format]
    write_documents([document], path, format=format)
    [back] = read_documents([path])
    return back


def marks(document):
    return sorted((mention.start, mention.end, mention.type or "") for mention in document.mentions or ())


def chains(document):
    """Each cluster's link, by its members' spans."""
    spans = {mention.id: (mention.start, mention.end) for mention in document.mentions or ()}
    return {
        frozenset(map(spans.get, cluster.mentions)): cluster.link
        and (cluster.link.tag, cluster.link.best_url)
        for cluster in document.clusters or ()
    }


@st.composite
def documents(draw):
    """Awkward characters and spacing, with mentions that may touch each other or cut a word."""
    gaps = st.text(" \t\n\r.#(|%\u2028\u3000", max_size=3)
    words = st.from_regex(r"[a奈😀#(_]([b良 \n.]{0,3}[c)%])?", fullmatch=True)
    document = Document(draw(st.text("aé /.%#(", min_size=1, max_size=6)), text="Go", mentions=[])
    members = {}
    for number, (gap, word) in enumerate(draw(st.lists(st.tuples(gaps, words), max_size=6))):
        document.text += gap + word
        tag = draw(st.sampled_from([None, "LOC_NAME", "FAC_NOM"]))
        document.mentions.append(
            Mention(f"m{number}", len(document.text) - len(word), len(document.text), type=tag)
        )
        members.setdefault(draw(st.integers(0, 3)), []).append(f"m{number}")
    document.clusters = [
        Cluster(f"c{n}", ids, link=draw(st.none() | links)) for n, ids in members.items() if n
    ]
    return document
