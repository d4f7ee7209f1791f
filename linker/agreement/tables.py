"""Scores and statistics as tables of text, which the terminal, Markdown and the report all show."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from geolinker.agreement.annotators import Agreement, CoreferenceAgreement, PairAgreement
from geolinker.agreement.labels import LinkScores
from geolinker.agreement.links import LinkAgreement
from geolinker.agreement.mentions import MentionScores
from geolinker.agreement.scores import Estimate, Interval, Score
from geolinker.agreement.statistics import CorpusStatistics
from geolinker.agreement.system import SystemScores
from geolinker.notices import counted

UNDEFINED = "undefined"
_DATABASES = {"osm": "OSM only", "any": "any"}
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)")


class Table(NamedTuple):
    title: str
    headers: list[str]
    rows: list[list[str]]
    notes: tuple[str, ...] = ()


def figure(value: float | None, interval: Interval | None = None, digits: int = 3) -> str:
    if value is None:
        return UNDEFINED
    return f"{value:,.{digits}f}" + (
        f" ({interval[0]:,.{digits}f} to {interval[1]:,.{digits}f})" if interval else ""
    )


def to_markdown(tables: Iterable[Table]) -> str:
    def escaped(text: str) -> str:
        printable = "".join(character if character.isprintable() else " " for character in text)
        return _MARKUP.sub(r"\\\g<0>", printable)

    blocks = []
    for table in tables:
        rows = [
            map(escaped, table.headers),
            ["---"] * len(table.headers),
            *(map(escaped, row) for row in table.rows),
        ]
        blocks += [f"### {escaped(table.title)}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
        blocks += map(escaped, table.notes)
    return "\n\n".join(blocks)


def agreement_tables(agreement: Agreement) -> Iterator[Table]:
    for pair in agreement.pairs:
        suffix = f": {pair.annotators[0]} and {pair.annotators[1]}" if len(agreement.pairs) > 1 else ""
        for table in _pair_tables(pair):
            yield table._replace(title=table.title + suffix)
    alphas = [
        (f"links, {row.urls} URLs, {_DATABASES[row.databases]}", row.alpha)
        for row in agreement.link_alpha or ()
    ]
    alphas += [("mention tags", agreement.mention_alpha)] if agreement.mention_alpha else []
    lacking = agreement.unknown_entries
    notes = (
        (f"The gazetteer lacks {lacking:,} chosen OSM entries, and cannot group them.",) if lacking else ()
    )
    yield _estimates("Krippendorff's α, all annotators", "Units", alphas)._replace(notes=notes)


def system_tables(scores: SystemScores) -> Iterator[Table]:
    coverage = [
        ("Gold documents", scores.documents),
        ("  left out by the system", scores.missing_documents),
        ("Gold clusters scored", scores.clusters),
        ("  left out or not linked by the system, and so wrong", scores.unanswered),
        ("Not scored: gold clusters with no link", scores.unlinked_gold),
        ("Not scored: unreviewed suggestions in the gold", scores.unreviewed_gold),
        ("Not scored: predicted clusters that the gold lacks", scores.unpaired_predictions),
    ]
    advice = {
        f"{scores.copied:,} answers are the gold's own reviewed links. Measure with `link --relink`.": (
            scores.copied
        ),
        "The gold holds only unreviewed suggestions. Is it the first argument?": (
            scores.unreviewed_gold and not scores.clusters
        ),
        "Some clusters have other members than the gold's. `--pair-by overlap` scores those too.": (
            scores.unanswered and scores.unpaired_predictions
        ),
    }
    yield _counts("Coverage", coverage)._replace(notes=_applying(advice))
    if scores.links[0].clusters or not scores.clusters:
        counts = "Gold, system, equal"
        yield _links_by_view("Links", scores.links, counts)
        rows = [
            cells for name, row in scores.subsets.items() if row.clusters for cells in _link_rows(row, name)
        ]
        yield Table(
            "Links by cluster, grouped URLs in any database", ["Clusters", *_link_headers(counts)], rows
        )
    measures = [
        *((f"Recall at {rank}", estimate) for rank, estimate in scores.recall_at.items()),
        (f"Clusters within {scores.near_km:g} km", scores.within_distance),
        (f"Mentions within {scores.near_km:g} km", scores.mentions_within_distance),
        ("Median error, km", scores.median_error_km),
        ("Calibration error", scores.calibration_error),
        ("Brier score", scores.brier),
    ]
    advice = {
        "Recall counts BEST_URL and OTHER_URLS alone. For more, run `geolinker link --candidates 10`.": (
            scores.recall_at[1].count and not scores.has_candidates
        ),
        "The gold has no positions. `--db` takes them from a gazetteer.": (
            scores.recall_at[1].count and not scores.within_161_km.count
        ),
    }
    yield _estimates("Ranking, distance and confidence", "Of", measures)._replace(notes=_applying(advice))


def statistics_tables(statistics: CorpusStatistics) -> Iterator[Table]:
    totals = [
        ("Documents", statistics.documents),
        ("  with text", statistics.documents_with_text),
        ("Paragraphs", statistics.paragraphs),
        ("Sentences", statistics.sentences),
        ("Characters", statistics.characters),
        ("Mentions", statistics.mentions),
        ("Clusters", statistics.clusters),
        ("  with several mentions", statistics.clusters_with_several_mentions),
    ]
    yield _counts("Corpus", totals)
    if statistics.mentions:
        classes = [
            (f"{name}, NAME and NOM", count) for name, count in statistics.mentions_by_class.items() if count
        ]
        yield _counts("Mentions by tag", [*statistics.mentions_by_tag.items(), *classes])
        yield _counts("Specificity", statistics.specificity.items())
    if statistics.clusters:
        sizes = [
            [size, f"{row.clusters:,}", figure(row.mean_distinct_strings, digits=2)]
            for size, row in statistics.clusters_by_size.items()
        ]
        yield Table("Clusters by size", ["Mentions", "Clusters", "Mean distinct strings"], sizes)
        yield _counts("Clusters by type", statistics.clusters_by_type.items())
    rows = []
    for name, row in statistics.link_coverage.items():
        parts = (
            row.any_url,
            row.any_url_without_part_of,
            row.osm_url,
            row.osm_url_without_part_of,
            row.not_found,
        )
        if row.clusters:
            rows.append(
                [name, f"{row.clusters:,}", *(f"{part:,} ({part / row.clusters:.1%})" for part in parts)]
            )
    if rows:
        headers = ["Clusters", "With a link", "Any URL", "not PART_OF", "OSM URL", "not PART_OF", "NOT_FOUND"]
        yield Table("Link coverage", headers, rows)


def _pair_tables(pair: PairAgreement) -> Iterator[Table]:
    first, second = pair.annotators
    rows = [
        ("Documents in common", pair.documents),
        (f"  only in A, {first}", pair.unshared_documents[0]),
        (f"  only in B, {second}", pair.unshared_documents[1]),
    ]
    if pair.links:
        rows += [
            ("Clusters paired", pair.links.paired),
            ("  left out: not linked by both", pair.links.undecided),
            ("  left out: unreviewed suggestions", pair.links.unreviewed),
            ("Clusters of A that could not be paired", pair.links.unpaired[0]),
            ("Clusters of B that could not be paired", pair.links.unpaired[1]),
        ]
    warning = (
        f"The text differs in {pair.differing_texts:,} of the documents, so their spans may not line up."
    )
    yield _counts("Coverage", rows)._replace(notes=(warning,) if pair.differing_texts else ())
    if pair.links:
        yield from _link_tables(pair.links)
    if pair.mentions:
        yield _mentions(pair.mentions)
    if pair.coreference:
        yield _coreference(pair.coreference)


def _link_tables(links: LinkAgreement) -> Iterator[Table]:
    yield _links_by_view("Links", links.unaided, "A, B, equal")
    if links.aided[0].clusters:
        yield _links_by_view("Links decided with a suggestion in view", links.aided, "A, B, equal")


def _links_by_view(title: str, scores: list[LinkScores], counts: str) -> Table:
    rows = [cells for row in scores for cells in _link_rows(row, row.urls, _DATABASES[row.databases])]
    return Table(
        f"{title} ({counted(scores[0].clusters, 'cluster')})",
        ["URLs", "Databases", *_link_headers(counts)],
        rows,
    )


def _link_headers(counts: str) -> list[str]:
    return ["", "P", "R", "F1", counts, "κ"]


def _link_rows(row: LinkScores, *names: str) -> list[list[str]]:
    return [
        [*names, "In-DB", *_score_cells(row.in_db), figure(row.kappa.value, row.kappa.interval)],
        [*names, "OO-DB", *_score_cells(row.oo_db), ""],
    ]


def _score_cells(score: Score) -> list[str]:
    counts = f"{score.key}, {score.response}, {score.matched}"
    return [figure(score.precision), figure(score.recall), _f1(score), counts]


def _f1(score: Score) -> str:
    return figure(score.f1, score.interval)


def _mentions(scores: dict[str, MentionScores]) -> Table:
    headers = ["Tag", "P", "R", "F1", "A, B, equal", "Span only F1", "Overlap F1"]
    rows = [[tag, *_score_cells(row.exact), _f1(row.span), _f1(row.overlap)] for tag, row in scores.items()]
    return Table("Mentions, by exact span and tag", headers, rows)


def _coreference(agreements: list[CoreferenceAgreement]) -> Table:
    rows = []
    for row in agreements:
        scores = row.scores
        cells = [*map(_f1, (scores.muc, scores.b_cubed, scores.ceaf_e))]
        cells += [figure(scores.conll.value, scores.conll.interval), _f1(scores.lea)]
        clusters = f"{scores.ceaf_e.key}, {scores.ceaf_e.response}"
        rows.append([row.mentions, "with" if row.singletons else "without", clusters, *cells])
    headers = ["Mentions", "Singletons", "A, B", "MUC", "B³", "CEAF-e", "CoNLL", "LEA"]
    return Table("Coreference F1", headers, rows)


def _applying(advice: Mapping[str, object]) -> tuple[str, ...]:
    return tuple(note for note, applies in advice.items() if applies)


def _counts(title: str, counts: Iterable[tuple[str, int | None]]) -> Table:
    return Table(title, ["", "Count"], [[name, figure(count, digits=0)] for name, count in counts])


def _estimates(title: str, unit: str, estimates: Iterable[tuple[str, Estimate]]) -> Table:
    rows = [[name, figure(each.value, each.interval), f"{each.count:,}"] for name, each in estimates]
    return Table(title, ["", "Value", unit], rows)
