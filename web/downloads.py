"""Documents as a file for the browser to save."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Response, send_file

from geolinker.batch.shapes import geometries_in
from geolinker.documents.credit import credited
from geolinker.documents.formats.sheets import Sheet, sheet_of
from geolinker.documents.formats.tables.model import distinct_titles
from geolinker.documents.model import Cluster, Document, Review
from geolinker.documents.writing import SHEET_FORMATS, write_documents, write_sheet
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.web.progress import tracked
from geolinker.web.review.rows import ROW
from geolinker.web.table_files import TableFile, linked_table

_FILES = {
    "jsonl": ("jsonl", "application/x-ndjson"),
    "csv": ("csv", "text/csv"),
    "xlsx": ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "geojson": ("geojson", "application/geo+json"),
    "html": ("html", "text/html"),
    "atd": ("json", "application/json"),
}
_WRITING = "Writing the file"


def download(
    documents: Iterable[Document],
    format: str,
    name: str,
    gazetteer: Gazetteer,
    tables: Sequence[TableFile] = (),
    *,
    names_reviewers: bool = False,
    outlines: bool = False,
) -> Response:
    """The file is written whole before any of it is sent, so a failure is an error and not a short file.

    Documents that are the rows of `tables` go back into them, with only the link's columns added and, with
    `names_reviewers`, who decided each row. Rows on a map are points, unless they get `outlines`.
    """
    suffix, media_type = _FILES[format]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"links.{suffix}")
        if format in SHEET_FORMATS:
            sheet = _sheet(list(documents), tables, names_reviewers)
            write_sheet(sheet, path, geometries=geometries_in(gazetteer) if outlines else None)
        else:
            write_documents(
                map(credited, documents), path, format=format, geometries=geometries_in(gazetteer)
            )
        return attachment(path.read_bytes(), f"{name}.{suffix}", media_type)


def attachment(content: bytes, filename: str, media_type: str) -> Response:
    safe_name = "".join(letter if letter.isalnum() or letter in "._-" else "-" for letter in filename)
    return send_file(BytesIO(content), media_type, as_attachment=True, download_name=safe_name)


def _sheet(documents: list[Document], tables: Sequence[TableFile], names_reviewers: bool) -> Sheet:
    if table := linked_table(tables, documents):
        sheet = _with_reviewers(table.sheet, table.clusters) if names_reviewers else table.sheet
        count = len(table.clusters)
    else:
        clusters = [cluster for document in documents for cluster in document.clusters or ()]
        sheet = _with_cells(_with_reviewers(sheet_of(documents), clusters), clusters)
        count = len(clusters)
    return sheet._replace(rows=tracked(sheet.rows, _WRITING, count))


def _with_reviewers(sheet: Sheet, clusters: Iterable[Cluster | None]) -> Sheet:
    reviews = ((cluster and cluster.link and cluster.link.review) or Review() for cluster in clusters)
    return _widened(sheet, ["reviewed_by", "reviewed_at"], ([review.who, review.when] for review in reviews))


def _with_cells(sheet: Sheet, clusters: Sequence[Cluster]) -> Sheet:
    """With the cells of the table rows that some of the clusters came from."""
    rows = [row if isinstance(row := cluster.extra.get(ROW), dict) else {} for cluster in clusters]
    titles = list(dict.fromkeys(title for row in rows for title in row))
    return _widened(sheet, titles, ([str(row[t]) if t in row else None for t in titles] for row in rows))


def _widened(sheet: Sheet, titles: list[str], cells: Iterable[list[str | None]]) -> Sheet:
    general = ["General"] * len(titles)
    rows = (
        row._replace(cells=[*row.cells, *added], formats=row.formats and row.formats + general)
        for row, added in zip(sheet.rows, cells, strict=True)
    )
    return sheet._replace(
        header=sheet.header + distinct_titles([*sheet.header, *titles])[len(sheet.header) :],
        rows=rows,
        types=sheet.types and sheet.types + [None] * len(titles),
    )
