"""The smallest PDF, DOCX, EPUB and ODS files that hold some text."""

import io
import zipfile


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def pdf(*pages):
    """Each page is a text, with its line breaks."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for text in pages:
        drawn = "BT /F 11 Tf 14 TL 50 780 Td " + " ".join(f"({line}) '" for line in text.splitlines()) + " ET"
        contents = f"/Contents {len(objects) + 2} 0 R/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{contents}>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF\n".encode("cp1252")


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, footnote="", **margins):
    """`margins` has the texts of further parts, such as header1."""
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    note = f'<w:footnote w:id="1"><w:p>{run(footnote)}</w:p></w:footnote>'
    return zipped(
        {
            "word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>",
            "word/footnotes.xml": f"<w:footnotes {namespace}>{note}</w:footnotes>",
        }
        | {
            f"word/{part}.xml": f"<w:hdr {namespace}><w:p>{run(text)}</w:p></w:hdr>"
            for part, text in margins.items()
        }
    )


def epub(*chapters):
    """The chapters are stored in the reverse of their order."""
    items = "".join(f'<item id="c{n}" href="text/part%20{n}.xhtml"/>' for n in range(len(chapters)))
    order = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    html = '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
    parts = {
        f"book/text/part {n}.xhtml": f"{html}<head><title/></head><body>{chapter}</body></html>"
        for n, chapter in reversed(list(enumerate(chapters)))
    }
    parts["META-INF/container.xml"] = '<container><rootfile full-path="book/a.opf"/></container>'
    parts["book/a.opf"] = f'<package xmlns="o"><manifest>{items}</manifest><spine>{order}</spine></package>'
    return zipped(parts)


def ods_cell(text, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def ods(rows):
    """A cell is its text or its XML."""
    cells = ("".join(cell if cell.startswith("<") else ods_cell(cell) for cell in row) for row in rows)
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    sheet = f'<office:spreadsheet><table:table table:name="Data">{body}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body>{sheet}</office:body>"
            "</office:document-content>",
        }
    )
