import math
import multiprocessing
import os
import shutil
import signal

import pytest

from geolinker.batch import cluster as dask_runner
from geolinker.batch import executors
from geolinker.batch.options import Columns, LinkOptions
from geolinker.batch.run import link_files
from geolinker.errors import GeolinkerError, ServiceError

LOOPBACK = {
    "protocol": "tcp",
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


@pytest.fixture
def long_table(many_rows):
    """Of more chunks than the workers are handed at once."""
    header, _, rows = many_rows.read_text().partition("\n")
    many_rows.write_text(f"{header}\n{rows * 4}")
    return many_rows


def linked(source, db, name, **how):
    link_files([source], source.with_name(name), LinkOptions(db), **how)
    return source.with_name(name).read_bytes()


def test_jobs_give_the_same_documents_and_errors(db, tmp_path):
    source, alone, together = tmp_path / "in.jsonl", [], []
    lines = [f'{{"id": {n}, "clusters": [{{"id": 1, "names": ["Vaduz"]}}]}}\n' for n in range(6000)]
    source.write_text("".join([*lines, "{\n", '{"id": "t", "text": "We went to Windhoek."}\n']))
    expected = linked(source, db, "1.jsonl", on_error=alone.append)
    assert linked(source, db, "2.jsonl", jobs=2, on_error=together.append) == expected
    assert together == alone != []


def test_what_several_workers_notice_is_told_once(db, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("geolinker.batch.document_job.CHUNK_BYTES", 1)
    source, notices = tmp_path / "in.jsonl", []
    source.write_text("".join(f'{{"id": {n}, "lang": "pl", "text": "Jadę do Vaduz."}}\n' for n in range(4)))
    linked(source, db, "2.jsonl", jobs=2, on_notice=notices.append)
    assert [notice.partition(",")[0] for notice in notices] == ["The language Polish (pl) is not covered"]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("seconds_alone", "memory_limit", "workers"), [(0, "max", 2), (math.inf, "max", 0), (0, 2**30, 0)]
)
def test_only_a_long_run_with_room_spreads_over_the_cores(
    db, long_table, tmp_path, monkeypatch, seconds_alone, memory_limit, workers
):
    (tmp_path / "memory.max").write_text(f"{memory_limit}\n")
    monkeypatch.setattr("geolinker.processes._MEMORY_LIMIT_FILES", [tmp_path / "memory.max"])
    monkeypatch.setattr(executors, "_CPU_SECONDS_ALONE", seconds_alone)
    monkeypatch.setattr(executors, "core_count", lambda: 2)
    how, earlier, seen = {"columns": Columns("place")}, set(multiprocessing.active_children()), set()
    spread = linked(
        long_table,
        db,
        "2.csv",
        jobs=None,
        on_progress=lambda _: seen.update(multiprocessing.active_children()),
        **how,
    )
    assert spread == linked(long_table, db, "1.csv", **how)
    assert len(seen - earlier) == workers


def test_a_long_run_takes_corrections_from_a_pipe(link, many_rows, monkeypatch):
    monkeypatch.setattr(executors, "_CPU_SECONDS_ALONE", 0)
    monkeypatch.setattr(executors, "core_count", lambda: 2)
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write("name,url\nAtlantis,https://www.openstreetmap.org/node/12\n")
    with os.fdopen(reading):
        result = link(f"{many_rows.name} --column place --corrections /dev/fd/{reading} -o out.csv")
    assert "Your corrections decided 1,300." in result.stderr


def test_a_killed_job_is_reported_and_the_run_resumes(db, long_table):
    def kill(summary):
        if summary.done == 1000:
            multiprocessing.active_children()[0].kill()

    how = {"columns": Columns("place")}
    with pytest.raises(GeolinkerError, match="a worker process was killed"):
        linked(long_table, db, "2.csv", jobs=2, on_progress=kill, **how)
    assert linked(long_table, db, "2.csv", jobs=2, **how) == linked(long_table, db, "1.csv", **how)


def test_dask_gives_the_same_bytes_though_a_worker_is_killed(store, world, make_gazetteer, long_table):
    distributed = pytest.importorskip("distributed")
    db, killed = make_gazetteer(world, store), []
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, **LOOPBACK) as cluster:

        def kill(summary):
            if summary.done == 3000:
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)

        how = {"columns": Columns("place"), "scheduler": cluster.scheduler_address, "on_progress": kill}
        output = linked(long_table, db, "dask.csv", **how)
    assert killed
    assert output == linked(long_table, db, "here.csv", columns=Columns("place"))


def test_a_cluster_that_loses_its_last_worker_is_not_waited_for_in_silence(db, long_table, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(dask_runner, "_WAIT_FOR_WORKERS_SECONDS", 0.5)
    monkeypatch.setattr(dask_runner, "_SECONDS_BETWEEN_CHECKS", 0.05)
    notices = []
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **LOOPBACK) as cluster:
        how = {"columns": Columns("place"), "scheduler": cluster.scheduler_address}
        with pytest.raises(ServiceError, match="has had no worker"):
            linked(
                long_table,
                db,
                "dask.csv",
                on_progress=lambda summary: summary.done and cluster.scale(0),
                on_notice=notices.append,
                **how,
            )
    assert any("no worker" in notice for notice in notices)


def test_a_worker_that_lacks_the_gazetteer_is_named(db, long_table, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    copy, on_dask = shutil.copy(db, tmp_path / "only-here.db"), dask_runner.on_dask
    monkeypatch.setattr("geolinker.batch.executors.on_dask", lambda *given: copy.unlink() or on_dask(*given))
    with (
        distributed.LocalCluster(n_workers=1, processes=False, **LOOPBACK) as cluster,
        pytest.raises(ServiceError, match=r"the Dask worker on .* same paths.*only-here\.db"),
    ):
        linked(long_table, copy, "dask.csv", columns=Columns("place"), scheduler=cluster.scheduler_address)
