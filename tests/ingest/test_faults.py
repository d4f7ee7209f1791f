import errno
import fcntl
import gc
import multiprocessing
import os
import resource
import signal
import threading

import pytest

from geolinker.errors import GazetteerError, GeolinkerError
from geolinker.ingest import workspace
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.reading import extracts
from geolinker.ingest.update import Changes, update
from geolinker.notices import listening
from tests.worlds import all_places, build_gazetteer, contents, node, rows, write_extract

OLD = [node(1, 50, 8, name="Oldham", place="town")]
FORK = multiprocessing.get_context("fork")


@pytest.fixture(autouse=True)
def no_garbage():
    """A fork that collected one of osmium's readers would abort, since it lacks that one's threads."""
    gc.collect()


@pytest.fixture
def extract(tmp_path):
    return write_extract(
        [node(id, 51, id / 10, name=f"Hut {id}") for id in range(2, 1000)], tmp_path / "new.osm"
    )


def at_step(wanted, act):
    return lambda step, *_: step.startswith(wanted) and act()


def test_a_kill_at_any_step_leaves_the_old_gazetteer_and_no_obstacle(new_db, extract):
    before = contents(build_gazetteer(OLD, new_db))
    for step in ("Reading", "Arranging", "Writing", "Finishing"):
        kill = at_step(step, lambda: os.kill(os.getpid(), signal.SIGKILL))
        for arguments in ((ingest, [extract]), (update, [])):
            process = FORK.Process(target=arguments[0], args=(arguments[1], new_db, kill))
            process.start()
            process.join()
            assert process.exitcode == -signal.SIGKILL
            assert contents(new_db) == before
    assert ingest([extract], new_db).info.places == 999


@pytest.mark.parametrize(
    ("killed_at", "skipped"),
    [("Arranging", ["Copying", "Reading"]), ("Writing", ["Copying", "Reading", "Arranging"])],
)
def test_a_killed_ingest_resumes_after_the_stages_that_it_finished(
    new_db, make_db, store, extract, monkeypatch, killed_at, skipped
):
    monkeypatch.setattr(workspace, "RESUMABLE_FROM_BYTES", 0)
    kill = at_step(killed_at, lambda: os.kill(os.getpid(), signal.SIGKILL))
    process = FORK.Process(target=ingest, args=([extract], new_db, kill))
    process.start()
    process.join()
    steps, notices = set(), []
    with listening(notices.append):
        ingest([extract], new_db, lambda step, *_: steps.add(step))
    assert [notice.split()[0] for notice in notices] == skipped
    assert steps.isdisjoint(skipped)
    ingest([extract], fresh := make_db(store))
    assert rows(new_db) == rows(fresh)


def test_what_a_stopped_ingest_left_is_not_taken_for_other_data(tmp_path, extract, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(workspace, "RESUMABLE_FROM_BYTES", 0)
    db = tmp_path / "store" / "g.db"
    with pytest.raises(KeyboardInterrupt):
        ingest([extract], db, at_step("Writing", interrupt))
    assert [path.name for path in db.parent.iterdir()] == [".g.db.ingest"]
    ingest([write_extract(OLD, extract)], db)
    assert (list(all_places(db)), [path.name for path in db.parent.iterdir()]) == (["node/1"], ["g.db"])


def test_a_kill_while_rows_are_patched_leaves_the_old_gazetteer(new_db, tmp_path):
    before = rows(build_gazetteer(OLD, new_db))
    changes = [Changes([write_extract([node(2, 50, 8, name="Inn")], tmp_path / "1.osc")])]
    kill = at_step("Finishing", lambda: os.kill(os.getpid(), signal.SIGKILL))
    process = FORK.Process(target=update, args=(changes, new_db, kill))
    process.start()
    process.join()
    assert (process.exitcode, rows(new_db)) == (-signal.SIGKILL, before)
    assert update(changes, new_db).info.places == 2


def test_a_killed_worker_is_reported(tmp_path, extract, monkeypatch):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one core uses no workers")
    db = build_gazetteer(OLD, tmp_path / "g.db")
    monkeypatch.setattr(workspace, "PARALLEL_FROM_BYTES", 0)
    monkeypatch.setattr(extracts, "describe", lambda _: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(GeolinkerError, match="worker process was killed"):
        ingest([extract], db)
    assert list(all_places(db)) == ["node/1"]


@pytest.mark.parametrize("room", [1000, 150_000, 350_000])
def test_running_out_of_room_is_reported_and_leaves_nothing_behind(tmp_path, extract, room):
    db = build_gazetteer(OLD, tmp_path / "store" / "g.db")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(GazetteerError, match=r"g\.db could not be written, and is unchanged"):
            ingest([extract], db)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(all_places(db)) == ["node/1"]
    assert [path.name for path in (tmp_path / "store").iterdir()] == ["g.db"]


def test_a_second_ingest_is_refused_and_the_first_goes_on(new_db, extract):
    refusals = []

    def start_another():
        with pytest.raises(GazetteerError, match="Another ingest or update") as refusal:
            build_gazetteer(OLD, new_db)
        refusals.append(refusal)

    assert ingest([extract], new_db, at_step("Finishing", start_another)).info.places == 998
    assert len(refusals) == 1


def test_a_rerun_waits_for_the_workers_of_a_killed_ingest_to_end(tmp_path, extract):
    (folder := tmp_path / ".g.db.ingest").mkdir()
    fcntl.flock(held := os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    threading.Timer(0.2, os.close, [held]).start()
    assert ingest([extract], tmp_path / "g.db").changed


def test_no_room_for_working_files_is_reported(new_db, extract):
    def fill_disk():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(GazetteerError, match=r"could not be written.*No space left"):
        ingest([extract], new_db, at_step("Reading", fill_disk))
