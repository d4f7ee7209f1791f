"""Corrections from reviewed documents, and documents to train on from corrections."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from geolinker.documents.formats.link_checks import QUERY_SEPARATOR
from geolinker.documents.formats.spreadsheets import plain_csv
from geolinker.documents.formats.tables import open_table
from geolinker.documents.model import Cluster, Document, Link
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.corrections.model import NOT_A_PLACE, Answer
from geolinker.linking.corrections.reading import OutputRow, link_prefix, output_rows, plain_corrections
from geolinker.mentions.clustering.naming import cluster_names
from geolinker.names.folding import fold
from geolinker.names.parsing import parse_name


class _Row(NamedTuple):
    """Of a table of corrections. The fields' names are its header."""

    name: str
    url: str | None
    tag: str | None = None
    within: str | None = None
    document: str | None = None
    lat: float | None = None
    lon: float | None = None


class _Decision(NamedTuple):
    name: str
    link: Link


def corrections_table(
    documents: Iterable[Document], no_places: Mapping[str, Sequence[str]] | None = None
) -> bytes:
    """People's decisions as a CSV of corrections.

    A name that they always gave one answer has it everywhere. Any other is corrected document by document,
    as are `no_places`: by document id, the names whose marks were taken off.
    """
    # By folded name and `within`, then by document.
    decisions: dict[tuple[str, str], dict[str, list[_Decision]]] = defaultdict(lambda: defaultdict(list))
    rows: list[_Row] = []
    for document in documents:
        by_id, kept = document.mentions_by_id(), {""}
        for cluster in document.clusters or ():
            names = cluster.names or cluster_names(document, [by_id[member] for member in cluster.mentions])
            kept.update(map(fold, names))
            if cluster.link and cluster.link.review and names and fold(names[0]):
                within = QUERY_SEPARATOR.join(cluster.within)
                decisions[fold(names[0]), within][document.id].append(_Decision(names[0], cluster.link))
        gone = (name for name in (no_places or {}).get(document.id, ()) if fold(name) not in kept)
        rows += (_Row(name, NOT_A_PLACE, document=document.id) for name in gone)
    for (_, within), by_document in decisions.items():
        everywhere = [decision for group in by_document.values() for decision in group]
        is_general = _agree(everywhere) and not parse_name(everywhere[0].name).is_generic
        # Two places of one name in one document cannot be told apart, so they are left to the linker.
        scopes = (
            {"": everywhere} if is_general else {id: each for id, each in by_document.items() if _agree(each)}
        )
        for id, ((name, link), *_) in scopes.items():
            rows.append(_Row(name, link.best_url, link.tag, within, id, link.lat, link.lon))
    return plain_csv(_Row._fields, rows)


def _agree(decisions: list[_Decision]) -> bool:
    return len({(link.tag, link.best_url) for _, link in decisions}) == 1


def gold_documents(path: Path, gazetteer: Gazetteer, encoding: str | None = None) -> Iterator[Document]:
    """Each correction as a reviewed cluster. In an output, its document's other rows are its context."""

    def cluster(id: int, name: str, within: tuple[str, ...], answer: Answer | None) -> Cluster:
        link = answer and answer.link(name, gazetteer.places_by_url([answer.url] if answer.url else []))
        return Cluster(f"c{id}", names=[name], within=list(within), link=link)

    with open_table(path, ["name", "link_check"], encoding=encoding) as table:
        prefix = link_prefix(table)
        if prefix is None:
            for each in plain_corrections(table):
                yield Document(each.where, clusters=[cluster(1, each.name, each.within, each.answer)])
            return
        for id, group in groupby(output_rows(table, prefix), lambda row: row.document or row.where):
            rows: dict[object, OutputRow] = {}
            for row in group:  # with --per mention, a name has several
                if row.answer or row.names[0] not in rows:
                    rows[row.names[0]] = row
            if any(row.answer for row in rows.values()):
                numbered = enumerate(rows.values(), 1)
                yield Document(
                    id, clusters=[cluster(n, row.names[0], row.within, row.answer) for n, row in numbered]
                )
