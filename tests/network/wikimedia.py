"""The parts of Wikidata's and Wikipedia's APIs that the fallback uses, on the loopback server."""

import json

from tests.network.server import Reply


def as_json(value, **fields):
    return Reply(json.dumps(value).encode(), **fields)


def claim(value, rank="normal"):
    return [{"mainsnak": {"snaktype": "value", "datavalue": {"value": value}}, "rank": rank}]


def position(lat, lon, globe="Q2", rank="normal"):
    return claim(
        {"latitude": lat, "longitude": lon, "globe": f"http://www.wikidata.org/entity/{globe}"}, rank
    )


class Wikimedia:
    def __init__(self, server):
        self.labels, self.entities, self.pages, self.redirects = {}, {}, [], []
        server.routes["/wikidata"] = self._wikidata
        server.routes.update({f"/wikipedia/{language}": self._wikipedia for language in ("en", "ja", "zh")})

    def item(self, id, label, *, articles=0, redirect=None, **claims):
        self.labels[id] = label
        self.entities[id] = {
            "id": redirect or id,
            "labels": {"en": {"language": "en", "value": label}},
            "descriptions": [],
            "claims": claims or [],
            "sitelinks": {f"l{n}wiki": {"title": label} for n in range(articles)},
        }

    def page(self, title, lat, lon, **pageprops):
        coordinates = [{"lat": lat, "lon": lon, "primary": True, "globe": "earth"}]
        self.pages.append({"title": title, "coordinates": coordinates, "pageprops": pageprops})

    def _wikidata(self, request):
        if request.params["action"] == "wbsearchentities":
            found = [
                (id, label) for id, label in self.labels.items() if label.startswith(request.params["search"])
            ]
            return as_json(
                {"search": [{"id": id, "match": {"text": label}} for id, label in found], "success": 1}
            )
        ids = request.params["ids"].split("|")
        if not all(id.removeprefix("Q").isdigit() for id in ids):
            return as_json({"error": {"code": "no-such-entity"}})
        return as_json({"entities": {id: self.entities.get(id, {"id": id, "missing": ""}) for id in ids}})

    def _wikipedia(self, request):
        prefix = request.params["gpssearch"]
        redirects = [each for each in self.redirects if each["from"].startswith(prefix)]
        targets = {each["to"] for each in redirects}
        pages = [page for page in self.pages if page["title"].startswith(prefix) or page["title"] in targets]
        query = {"query": {"pages": pages, "redirects": redirects}} if pages else {}
        return as_json({"batchcomplete": True, **query})
