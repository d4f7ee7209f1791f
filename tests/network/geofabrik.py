"""Geofabrik's index and replication folders, on the loopback server."""

import gzip
import json

INDEX = "/index-v1-nogeom.json"
_REGIONS = [
    ("liechtenstein", "Liechtenstein", "europe", ["LI"]),
    ("lithuania", "Lithuania", "europe", ["LT"]),
    ("bayern", "Bayern", "europe/germany", []),
    ("senegal-and-gambia", "Senegal and Gambia", "africa", ["SN", "GM"]),
    ("georgia", "Georgia", "europe", ["GE"]),
    ("us/georgia", "Georgia", "north-america", []),
    ("us/new-york", "New York", "north-america", []),
]


def publish_index(server):
    features = [
        {
            "type": "Feature",
            "properties": {
                "id": id,
                "name": name,
                "parent": parent,
                "iso3166-1:alpha2": codes,
                "urls": {"pbf": f"{server.url}/{parent}/{id}-latest.osm.pbf"},
            },
        }
        for id, name, parent, codes in _REGIONS
    ]
    server.routes[INDEX] = json.dumps({"type": "FeatureCollection", "features": features}).encode()


def publish_diffs(server, folder, diffs):
    """`diffs` maps sequence numbers to uncompressed change files."""
    state = f"# a comment\ntimestamp=2026-01-02T03\\:04\\:05Z\nsequenceNumber={max(diffs)}\n"
    server.routes[f"{folder}/state.txt"] = state.encode()
    for sequence, content in diffs.items():
        server.routes[f"{folder}/000/{sequence // 1000:03}/{sequence % 1000:03}.osc.gz"] = gzip.compress(
            content
        )
