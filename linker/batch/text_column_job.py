"""Linking a table's column of articles or reviews, each as raw text."""

from collections.abc import Iterator

from geolinker.batch.document_job import DocumentJob, PlacedText
from geolinker.batch.job import Target
from geolinker.batch.table_job import settled_layout
from geolinker.batch.table_source import TableSource, cells_by_title
from geolinker.documents.formats.sheets import LinkedRow
from geolinker.documents.formats.tables import cell_text
from geolinker.documents.formats.tables.model import distinct_titles
from geolinker.documents.reading import text_document
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer


def text_column_job(source: TableSource, target: Target, gazetteer: Gazetteer) -> DocumentJob:
    """Each row is a document, named by its number, with its other cells under `row`."""
    columns, titles = source.columns, distinct_titles(source.first.header)
    if columns.names or columns.type is not None or columns.group_by is not None:
        raise InputError("a column of texts is linked alone, without --column, --type-column or --group-by")
    layout, position = settled_layout(source, gazetteer), source.position(columns.text)
    carried = [title for title in titles if title != titles[position]]

    def items() -> Iterator[PlacedText | InputError]:
        for entry in source.entries():
            row = entry.row
            try:
                if row.fault:
                    raise InputError(row.fault)
                document = text_document(str(entry.number), cell_text(row.cells[position]))
                cells = cells_by_title(titles, LinkedRow(row.cells, None, row.formats))
                del cells[titles[position]]
                document.extra = {"row": cells}
                query = layout.query(row.cells)
                yield PlacedText(document, query.within, query.near, layout.frames)
            except InputError as error:
                yield InputError(error.cause, entry.where)

    return DocumentJob(items, source.expected, target, carried=carried, units="rows")
