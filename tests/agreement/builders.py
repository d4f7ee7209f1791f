"""Small annotated documents, written out or drawn at random."""

from hypothesis import strategies as st

from geolinker.documents.model import Cluster, Document, Link, Mention


def osm(number):
    return f"https://www.openstreetmap.org/node/{number}"


def match(number, **fields):
    return Link("MATCH", best_url=osm(number), **fields)


def not_found(**fields):
    return Link("NOT_FOUND", **fields)


def linked(*links, id="d"):
    """A document with a one-mention cluster for each link."""
    mentions = [Mention(f"m{n}", 10 * n, 10 * n + 5, type="LOC_NAME") for n in range(len(links))]
    clusters = [Cluster(f"c{n}", [f"m{n}"], link=link) for n, link in enumerate(links)]
    return Document(id, mentions=mentions, clusters=clusters)


def marked(*spans, id="d"):
    """A document with a mention for each (start, end, type)."""
    return Document(
        id, mentions=[Mention(f"m{n}", start, end, type=tag) for n, (start, end, tag) in enumerate(spans)]
    )


links = st.one_of(
    st.builds(not_found),
    st.builds(
        Link,
        tag=st.sampled_from(["MATCH", "MATCH", "PART_OF"]),
        best_url=st.sampled_from(
            [*map(osm, range(4)), "https://www.wikidata.org/wiki/Q1", "http://a.example/"]
        ),
    ),
)


@st.composite
def documents(draw, id="d"):
    """Any two of these are annotations of one text, with much in common."""
    tags = st.sampled_from(["LOC_NAME", "FAC_NAME", "FAC_NOM"])
    spans = draw(
        st.lists(st.tuples(st.integers(0, 5), st.integers(1, 2)), min_size=1, max_size=8, unique=True)
    )
    document = marked(*((start, start + length, draw(tags)) for start, length in spans), id=id)
    members = {}
    for mention in document.mentions:
        members.setdefault(draw(st.integers(0, 7)), []).append(mention.id)
    document.clusters = [Cluster(f"c{n}", mentions, link=draw(links)) for n, mentions in members.items()]
    return document


corpora = st.tuples(documents("a"), documents("b"))
