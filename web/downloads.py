"""Documents as a file for the browser to save."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Response, send_file

from geolinker.batch.shapes import geometries_in
from geolinker.documents.credit import credited
from geolinker.documents.model import Cluster, Document, Review
from geolinker.documents.sheets import Sheet, sheet_of
from geolinker.documents.tables.model import distinct_titles
from geolinker.documents.writing import SHEET_FORMATS, write_documents, write_sheet
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.corrections.exchange import corrections_table

_FILES = {
    "jsonl": ("jsonl", "application/x-ndjson"),
    "csv": ("csv", "text/csv"),
    "geojson": ("geojson", "application/geo+json"),
    "atd": ("json", "application/json"),
}


def download(documents: Iterable[Document], format: str, name: str, gazetteer: Gazetteer) -> Response:
    """The file is written whole before any of it is sent, so a failure is an error and not a short file."""
    if format == "corrections":
        return attachment(corrections_table(documents), f"{name}-corrections.csv", "text/csv")
    suffix, media_type = _FILES[format]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"export.{suffix}")
        if format in SHEET_FORMATS:
            write_sheet(_reviewed_sheet(list(documents)), path, geometries=geometries_in(gazetteer))
        else:
            write_documents(map(credited, documents), path, format=format)
        return attachment(path.read_bytes(), f"{name}.{suffix}", media_type)


def attachment(content: bytes, filename: str, media_type: str) -> Response:
    safe_name = "".join(letter if letter.isalnum() or letter in "._-" else "-" for letter in filename)
    return send_file(BytesIO(content), media_type, as_attachment=True, download_name=safe_name)


def _reviewed_sheet(documents: list[Document]) -> Sheet:
    """A row a cluster, with who decided it and the cells of the table row that it came from."""
    sheet = sheet_of(documents)
    clusters = [cluster for document in documents for cluster in document.clusters or ()]
    titles = list(dict.fromkeys(title for cluster in clusters for title in _cells_of(cluster)))
    rows = []
    for cluster, row in zip(clusters, sheet.rows, strict=True):
        review = (cluster.link and cluster.link.review) or Review()
        cells = [*row.cells, review.who, review.when, *map(_cells_of(cluster).get, titles)]
        rows.append(row._replace(cells=cells))
    return Sheet(distinct_titles([*sheet.header, "reviewed_by", "reviewed_at", *titles]), rows)


def _cells_of(cluster: Cluster) -> dict[str, str]:
    row = cluster.extra.get("row")
    return {title: str(cell) for title, cell in row.items()} if isinstance(row, dict) else {}
