import os
import threading
from contextlib import closing
from pathlib import Path

import pytest

from geolinker.errors import GazetteerError, InputError
from geolinker.gazetteer.database import Database
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.manifest import Replication
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.update import Changes, update
from tests.worlds import all_places, boundary, build_gazetteer, contents, node, square, way, write_extract

LANE = way(2, [(50, 8.01), (50, 8.02)], highway="service")
TOWN = boundary(1, square(50, 8, 0.1), 8, name="Orrin")
BEFORE = [
    *TOWN,
    LANE,
    node(1, 50, 8, name="Closing"),
    node(2, 51, 8, name="Moving"),
    node(3, 50, 8, name="Unnamed"),
]
CHANGES = """<osmChange version="0.6">
    <delete><node id="1" version="2"/></delete>
    <modify>
        <node id="2" version="3" lat="50.05" lon="8"><tag k="name" v="Moved"/></node>
        <node id="2" version="2" lat="52" lon="8"><tag k="name" v="Half Moved"/></node>
        <node id="3" version="2" lat="50" lon="8"/>
        <node id="1000002001" version="2" lat="50" lon="8.03"/>
        <way id="2" version="2"><nd ref="1000002000"/><nd ref="1000002001"/>
            <tag k="highway" v="service"/><tag k="name" v="New Lane"/></way>
    </modify>
    <create><node id="4" version="1" lat="50" lon="8">
        <tag k="name" v="Orrin"/><tag k="place" v="town"/></node></create>
</osmChange>"""
AFTER = [
    *TOWN,
    way(2, [(50, 8.01), (50, 8.03)], highway="service", name="New Lane"),
    node(2, 50.05, 8, name="Moved"),
    node(4, 50, 8, name="Orrin", place="town"),
]


@pytest.fixture
def changes(tmp_path):
    (tmp_path / "1.osc").write_text(CHANGES)
    return [Changes([tmp_path / "1.osc"])]


def test_an_update_equals_a_fresh_ingest_and_may_be_repeated(new_db, make_gazetteer, changes):
    expected = contents(make_gazetteer(AFTER))
    build_gazetteer(BEFORE, new_db)
    for _ in range(2):
        update(changes, new_db)
        assert contents(new_db) == expected


def test_five_years_of_monaco(shared_data, new_db, make_db):
    folder, fresh = shared_data / "osm", make_db()
    ingest([folder / "monaco.osm.pbf"], new_db)
    update([Changes([folder / "changes" / "monaco-2021-to-2026.osc.gz"])], new_db)
    ingest([folder / "changes" / "monaco-2026.osm.pbf"], fresh)
    assert contents(new_db) == contents(fresh)


def test_a_newer_cut_of_monaco_replaces_the_older_in_either_order(shared_data, make_db):
    cuts = [shared_data / "osm" / "monaco.osm.pbf", shared_data / "osm" / "changes" / "monaco-2026.osm.pbf"]
    kept = [ingest(files, make_db()).info.sources for files in (cuts, cuts[::-1])]
    assert [[source.location for source in sources] for sources in kept] == [[str(cuts[1])]] * 2


def test_changes_go_to_the_extracts_that_they_follow(make_db, changes, tmp_path):
    db = make_db()
    far = write_extract([node(9, 10, 10, name="Far")], tmp_path / "far.osm")
    ingest([far, write_extract(BEFORE, tmp_path / "near.osm")], db)
    far_info, near_info = update(changes, db).info.sources
    assert (far_info.updated, bool(near_info.updated)) == (None, True)
    assert set(all_places(db)) == {"node/9", "node/2", "way/2", "relation/1"}
    state = Replication("https://example.org/updates", 7, "2030-01-01T00:00:00Z")
    assert update([Changes([], near_info.checksum, state)], db).info.sources[1].replication == state


def test_an_unsorted_extract_can_be_updated(make_db, changes, tmp_path):
    db = make_db()
    nodes = [
        f'<node id="{id}" version="1" lat="50" lon="{id}"><tag k="name" v="Hut"/></node>' for id in (9, 1, 5)
    ]
    (tmp_path / "unsorted.osm").write_text(f'<osm version="0.6">{"".join(nodes)}</osm>')
    ingest([tmp_path / "unsorted.osm"], db)
    update(changes, db)
    assert {"node/9", "node/1", "node/5"} & set(all_places(db)) == {"node/9", "node/5"}


def test_a_reader_keeps_answering_throughout(new_db, changes):
    seen, is_over = [], threading.Event()

    def keep_reading():
        while not is_over.wait(0.002):
            with gazetteer.snapshot():
                seen.append((gazetteer.entries(["moving"])[1][0], gazetteer.entries(["moved"])[1][0]))

    with Gazetteer(build_gazetteer(BEFORE, new_db)) as gazetteer:
        reader = threading.Thread(target=keep_reading)
        reader.start()
        for _ in range(3):
            update(changes, new_db)
        was_alive = reader.is_alive()
        is_over.set()
        reader.join()
    assert was_alive
    assert seen == sorted(seen, reverse=True)
    assert set(seen) == {(1, 0), (0, 1)}


def test_mistakes_are_named(make_db, make_gazetteer, changes, tmp_path):
    with pytest.raises(GazetteerError, match="no gazetteer"):
        update(changes, make_db())
    db = make_gazetteer(BEFORE)
    before = contents(db)
    (tmp_path / "cut.osc").write_text(CHANGES[:-30])
    for file, cause in (
        (write_extract(AFTER, tmp_path / "a.osm"), "not a change file"),
        (tmp_path / "cut.osc", "cut short"),
    ):
        with pytest.raises(InputError, match=f"{file.name}: .*{cause}"):
            update([*changes, Changes([file])], db)
    assert contents(db) == before


def test_no_idle_connection_keeps_a_replaced_file_on_the_disk(make_gazetteer, changes):
    def replaced_files():
        targets = [os.path.realpath(descriptor) for descriptor in Path("/proc/self/fd").iterdir()]
        return [target for target in targets if target == f"{db} (deleted)"]

    if not Path("/proc/self/fd").exists():
        pytest.skip("only Linux lists a process's files there")
    with closing(Database(db := make_gazetteer(BEFORE))) as database:
        with database.current(), database.current():
            update(changes, db)
        assert len(replaced_files()) == 2
        with database.current():
            assert replaced_files() == []
