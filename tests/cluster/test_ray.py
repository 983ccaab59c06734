"""One file, so that one cluster serves all of it."""

import json
import os
import pickle
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial

import numpy as np
import pytest
from alterations import repost
from cluster_jobs import Network, die_once, width_of
from ray_cluster import running_cluster
from samples import Lot

import vmmr_data
from vmmr_data import UsageError, VmmrError, Workspace
from vmmr_data.core.cluster.worker import Job, code_checksum, work_on
from vmmr_data.core.engines import spread
from vmmr_data.core.images import UnreadableImage


@pytest.fixture(scope="module")
def cluster():
    handler = signal.getsignal(signal.SIGTERM)
    with running_cluster() as cluster:
        yield cluster
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def on_ray(cluster, workspace):
    workspace.root.mkdir(exist_ok=True)
    return Workspace(workspace, "ray", cluster.address)


def cached(workspace, pattern, table):
    [file] = workspace.cache.glob(pattern)
    with closing(sqlite3.connect(file)) as cache:
        return sorted(cache.execute(f"SELECT * FROM {table}"))


def files_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != "dataset.json")
    return {file.relative_to(folder): file.read_bytes() for file in files}


def stocked(lot, rows):
    chance = np.random.default_rng(0)
    for number, row in enumerate(rows):
        lot.add(f"photo{number}", row["file"], listing=row["listing"], title=row["title"])
        if number % 10 == 0:
            lot.add(f"copy{number}", repost(row["file"], "three of these", chance))
    lot.bring_in()
    return Workspace(shutil.copytree(lot.workspace.root, lot.folder.with_name("local")))


def test_a_build_gives_what_the_local_engine_gives(cluster, lot, dealer_rows, cli):
    by_listing = {}
    for row in dealer_rows:
        if row["make"] in ("Ford", "Honda"):
            by_listing.setdefault(row["listing"], []).append(row)
    local = stocked(lot, [row for rows in by_listing.values() for row in (rows[0], rows[-1])])
    for workspace in (local, lot.workspace):  # or each worker would load PyTorch for a photo or two
        (workspace.root / "vmmr.toml").write_text("[crop]\nmin_confidence = 0")
    table, flags = lot.folder / "photos.csv", ["--by", "make", "--target", "6"]
    cli("build", table, *flags, "-w", local.root)
    ran = cli("build", table, *flags, "--engine", "ray", "--address", cluster.address, "--json")

    assert json.loads(ran.stdout)["dataset"]["copies"] > 0
    photos = list(vmmr_data.list_photos(lot.workspace))
    assert photos == list(vmmr_data.list_photos(local))
    assert {None, "duplicate", "interior"} <= {photo["reason"] for photo in photos}
    assert files_in(lot.workspace.dataset("cars")) == files_in(local.dataset("cars"))
    for cache in [("clean-*e", "pairs"), ("paint-*e", "readings"), ("features-*e", "features")]:
        assert cached(lot.workspace, *cache) == cached(local, *cache) != []


def test_a_node_that_fails_midway_changes_no_verdict(cluster, tmp_path, workspace, dealer_rows):
    local = stocked(Lot(tmp_path / "lot", workspace), dealer_rows[:400])
    (workspace.root / "vmmr.toml").write_text("[cluster]\nengine = 'ray'")
    command = [sys.executable, "-m", "vmmr_data", "clean", "--json", "-w", workspace.root]
    environment = {**os.environ, "RAY_ADDRESS": cluster.address}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as driver:
        measured = 0
        while not measured and driver.poll() is None:
            time.sleep(0.02)
            with suppress(ValueError, sqlite3.OperationalError):
                measured = len(cached(workspace, "clean-*e", "pictures"))
        cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
        summary = json.loads(driver.communicate(timeout=200)[0])
    cluster.add_node(num_cpus=1)
    assert 0 < measured < summary["measured"]
    vmmr_data.clean(local)
    assert list(vmmr_data.list_photos(workspace)) == list(vmmr_data.list_photos(local))


def test_both_nodes_work_and_each_loads_a_network_once(on_ray, tmp_path):
    log = tmp_path / "loads"
    numbers, workers = zip(*spread(on_ray, Network(log), range(200), "", 200, None), strict=True)
    assert numbers == tuple(range(200))
    assert len(set(workers)) >= 2
    assert sorted(map(int, log.read_text().split())) == sorted({os.getpid(), *workers})


def test_the_chunk_of_a_killed_worker_is_done_again(on_ray, tmp_path):
    work = partial(die_once, tmp_path / "died")
    assert list(spread(on_ray, work, range(60), "", 60, None)) == [n**2 for n in range(60)]
    assert (tmp_path / "died").exists()


def test_an_error_names_its_node_and_follows_the_results_before_it(on_ray, tmp_path, exteriors):
    (tmp_path / "bad.jpg").write_text("no photo")
    results = spread(on_ray, width_of, [exteriors[0], tmp_path / "bad.jpg", *exteriors], "", 14, 1)
    assert next(results) == width_of(exteriors[0])
    with pytest.raises(UnreadableImage, match=f"on {socket.gethostname()}: cannot read .*bad.jpg"):
        next(results)
    assert not list(on_ray.locks.iterdir())


def test_the_cluster_listens_on_loopback_alone(cluster):
    import psutil  # Ray brings it

    processes = [p for p in psutil.Process().children(True) if p.status() != psutil.STATUS_ZOMBIE]
    sockets = [own for process in processes for own in process.net_connections()]
    hosts = {own.laddr.ip.removeprefix("::ffff:") for own in sockets}
    assert {"127.0.0.1"} <= hosts <= {"127.0.0.1", "::1"}


@pytest.mark.parametrize(
    ("proof", "code", "message"),
    [("elsewhere", code_checksum(), "does not share the workspace"), ("", "0", "another version")],
)
def test_a_node_with_another_disk_or_version_does_no_work(tmp_path, proof, code, message):
    job = Job(pickle.dumps(abs), tmp_path / proof, code)
    done = pickle.loads(work_on(job, pickle.dumps([-1])))
    assert not done.results
    assert message in str(done.error)


def test_a_wrong_address_fails_before_the_first_stage(lot, cli):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        failed = cli("build", lot.folder, "--engine", "ray", "--address", address, status=1)
    assert failed.stderr.startswith(f"error: no Ray cluster answers at {address}")
    assert not lot.workspace.root.exists()


@pytest.mark.parametrize("address", ["local", "ray://head:10001", "head", "head:99999", "-x:1"])
def test_only_the_address_of_a_running_cluster_is_taken(workspace, address):
    with pytest.raises(UsageError, match="HOST:PORT"):
        _ = Workspace(workspace, "ray", address).cluster


def test_an_address_without_the_engine_is_refused(workspace):
    with pytest.raises(VmmrError, match="needs --engine ray"):
        _ = Workspace(workspace, address="127.0.0.1:6379").cluster
