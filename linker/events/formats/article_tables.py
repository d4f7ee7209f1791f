"""News articles in a table, a row each."""

from collections.abc import Iterator
from pathlib import Path

from geolinker.documents.formats.tables import cell_text, open_table
from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.events.english.dates import stated_date
from geolinker.notices import counted, named, notify

_TITLES = {
    "text": ("text", "body", "content", "article"),
    "id": ("id",),
    "title": ("title", "headline"),
    "date": ("date", "published"),
    "subtopic": ("subtopic", "storyline"),
}


def read_article_table(path: Path) -> Iterator[Document]:
    """Only the text needs a column. An article with no id is named after its line."""
    with open_table(path, _TITLES["text"]) as table:
        columns = {field: table.find(*titles) for field, titles in _TITLES.items()}
        if columns["text"] is None:
            raise InputError(
                f"no column of articles is called text or body; {table.list_columns()}", table.file
            )
        textless, undated = [], []
        for row in table.rows:
            cells = {field: cell_text(row.cells[at]) for field, at in columns.items() if at is not None}
            if not cells["text"]:
                textless.append(table.where(row))
                continue
            date = stated_date(cells.get("date"), table.where(row))
            if cells.get("date") and not date:
                undated.append(table.where(row))
            yield Document(
                cells.get("id") or row.where(path.name),
                extra={"title": cells.get("title") or None},
                subtopic=cells.get("subtopic") or None,
                date=date.isoformat() if date else None,
                text=cells["text"],
            )
        if textless:
            notify(f"Left out {counted(len(textless), 'row')} with no text: {named(textless)}.")
        if undated:
            notify(f"The date is no day such as 2024-03-04, and is not used, in {named(undated)}.")
