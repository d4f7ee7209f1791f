"""A small world, a corpus about it, and a client that acts as one annotator."""

import io
import json

import openpyxl

from tests.worlds import boundary, node, square, way

OSM = "https://www.openstreetmap.org/"
ALDERTON, ALDERTON_NODE, CASTLE = f"{OSM}relation/10", f"{OSM}node/1", f"{OSM}way/20"
WEST_MILLBROOK, EAST_MILLBROOK = f"{OSM}node/2", f"{OSM}node/3"
WEST_OAKLEY, EAST_OAKLEY = f"{OSM}node/4", f"{OSM}node/5"
NARA, STATION = f"{OSM}node/6", f"{OSM}node/9"
MARKUP = '<img src=x onerror="window.injected=1">'

WORLD = [
    *boundary(11, square(47, 10, 4), 2, {"ISO3166-1": "AT"}, name="Freedonia"),
    node(1, 47.0, 7.0, place="city", name="Alderton", population="90000", wikidata="Q4242"),
    *boundary(10, square(47.0, 7.0, 0.05), 8, label=1, name="Alderton"),
    way(
        20,
        square(47.01, 7.01, 0.001),
        historic="castle",
        name="Greystone Castle",
        website="javascript:alert(1)",
    ),
    way(21, [(46.5, 6.9), (47.0, 6.99), (47.5, 7.0)], waterway="river", name="Silver River"),
    node(9, 46.99, 7.0, railway="station", name="Alderton Central"),
    node(
        12,
        47.002,
        7.002,
        tourism="museum",
        name=f"Trap Museum {MARKUP}",
        alt_name="Trap Museum",
        operator=MARKUP,
    ),
    # Two pairs of namesakes, one pair in each valley, which only context tells apart.
    node(2, 49.0, 8.0, place="village", name="Millbrook"),
    node(3, 45.0, 13.0, place="village", name="Millbrook"),
    node(4, 49.02, 8.02, place="village", name="Oakley"),
    node(5, 45.02, 13.02, place="village", name="Oakley"),
    *boundary(13, square(35, 136, 2), 2, {"ISO3166-1": "JP"}, name="日本"),
    node(6, 34.685, 135.805, {"name:en": "Nara"}, place="town", name="奈良市"),
    node(7, 34.689, 135.840, amenity="place_of_worship", religion="buddhist", name="東大寺"),
]


def marked(id, text, *clusters):
    """A document with a cluster for each tuple of (words, type) pairs, found in turn in the text."""
    mentions, groups, used = [], [], {}
    for number, members in enumerate(clusters, 1):
        groups.append({"id": f"c{number}", "mentions": []})
        for words, type in members:
            start = text.index(words, used.get(words, 0))
            used[words] = start + len(words)
            mentions.append({"id": f"m{len(mentions) + 1}", "start": start, "end": used[words], "type": type})
            mentions[-1]["text"] = words
            groups[-1]["mentions"].append(mentions[-1]["id"])
    return {
        "id": id,
        "text": text,
        "mentions": sorted(mentions, key=lambda m: m["start"]),
        "clusters": groups,
    }


TRIP = marked(
    "trip",
    "🚃 We left Alderton, the capital, for Greystone Castle. The castle was shut, so we ate at a cafe.",
    [("Alderton", "LOC_NAME"), ("the capital", "LOC_NOM")],
    [("Greystone Castle", "FAC_NAME"), ("The castle", "FAC_NOM")],
    [("a cafe", "FAC_NOM")],
)
WALK = marked(
    "walk", "From Millbrook we walked to Oakley.", [("Millbrook", "LOC_NAME")], [("Oakley", "LOC_NAME")]
)
LETTER = marked("letter", "Greetings from Millbrook!", [("Millbrook", "LOC_NAME")])


def jsonl(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents).encode()


def workbook(sheets):
    """XLSX with these rows on each named sheet."""
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def links_of(document):
    return {cluster["id"]: cluster.get("link") for cluster in document["clusters"]}


class Person:
    """Someone at a browser, on a server that asks for no password."""

    def __init__(self, app, name):
        self.name = name
        self.client = app.test_client()
        self.client.post("/signin", data={"name": name})

    def upload(self, files, path="/api/projects", **fields):
        uploads = [(io.BytesIO(content), name) for name, content in files.items()]
        return self.client.post(path, data={"name": "Test", "files": uploads, **fields})

    def create(self, *documents, **fields):
        response = self.upload({"corpus.jsonl": jsonl(*documents)}, **fields)
        assert response.status_code == 201, response.json
        return f"/api/projects/{response.json['id']}"

    def next(self, project, skip=()):
        return self.client.post(f"{project}/next", json={"skip": skip}).json

    def open(self, project, name):
        """A tab on the document of this id."""
        skipped = []
        while (head := self.next(project, skipped))["document_name"] != name:
            skipped.append(head["document"])
        return Tab(self, project, head["document"])

    def export(self, project, **query):
        response = self.client.get(f"{project}/export", query_string=query)
        assert response.status_code == 200, response.json
        return {document["id"]: document for document in map(json.loads, response.text.splitlines())}


class Tab:
    def __init__(self, person, project, id):
        self.person, self.project, self.id = person, project, id
        self.reload()

    @property
    def document(self):
        return self.sheet["document"]

    @property
    def links(self):
        return links_of(self.document)

    def reload(self):
        self.sheet = self.person.client.get(f"{self.project}/documents/{self.id}").json
        return self

    def attempt(self, do, **fields):
        edit = {
            "annotator": self.person.name,
            "revision": self.sheet["revision"],
            "action": {"do": do, **fields},
        }
        return self.person.client.post(f"{self.project}/documents/{self.id}/edits", json=edit)

    def edit(self, do, **fields):
        response = self.attempt(do, **fields)
        assert response.status_code == 200, response.json
        self.sheet = response.json

    def decide(self, cluster, url=None, tag="MATCH", other_urls=()):
        answer = {"tag": tag if url else "NOT_FOUND", "url": url, "other_urls": other_urls}
        self.edit("decide", cluster=cluster, answer=answer)

    def undo(self):
        response = self.person.client.post(f"{self.project}/undo", json={"edit": self.sheet["last_edit"]})
        if response.status_code == 200:
            self.sheet = response.json["sheet"]
        return response
