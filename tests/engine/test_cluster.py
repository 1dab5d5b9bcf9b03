import functools
import os
import socket
from pathlib import Path

import distributed
import numpy as np
import pytest

import transect
from transect.tasks import Runner


@pytest.fixture(scope="module")
def cluster():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as running:
        yield running


def test_a_cluster_gives_the_local_result_and_gets_the_table_once(cluster, monkeypatch):
    sent, scatter = [], distributed.Client.scatter
    monkeypatch.setattr(
        distributed.Client,
        "scatter",
        lambda self, data, **k: sent.extend(data) or scatter(self, data, **k),
    )
    quick = {"members": 3, "along": "age,water", "options": {"game": {"layers": 2}}}
    remote = transect.explore("example:concrete", scheduler=cluster.scheduler_address, **quick)
    assert remote.summary() == transect.explore("example:concrete", **quick).summary()
    assert sum(np.array_equal(array, remote.fitted().x) for array in sent) == 1


def test_work_inside_a_task_stays_on_its_worker(cluster, oven):
    stack = {"stack": {"levels": ["gmdh", "mlp"]}, "mlp": {"iterations": 10}}
    quick = {"model": "stack", "members": 3, "options": stack | {"regions": {"effort": 0.05}}}

    def summaries(**where):
        selection = transect.select(oven, "crust", rules=True, **where)
        assert selection.sets[0].rules
        return selection.summary(), transect.explore(oven, **quick, **where).summary()

    assert summaries(scheduler=cluster.scheduler_address) == summaries()


def test_an_active_client_is_used(cluster):
    with distributed.Client(cluster), Runner() as runner:
        processes = runner.map(lambda _, item: os.getpid(), range(4), label="")
    assert os.getpid() not in processes


@pytest.mark.parametrize("deaths", [1, 2], ids=["one worker", "every worker"])
def test_a_killed_worker_costs_only_time(cluster, tmp_path, deaths):
    def fragile(folder, values, item):
        if item < deaths and not (mark := Path(folder, str(item))).exists():
            mark.touch()
            os.kill(os.getpid(), 9)
        return values[item]

    values = np.arange(10_000.0) ** 2
    with Runner(scheduler=cluster.scheduler_address) as runner:
        results = runner.map(
            functools.partial(fragile, tmp_path), range(6), shared=values, label=""
        )
    assert results == [0, 1, 4, 9, 16, 25]
    assert len(list(tmp_path.iterdir())) == deaths


def test_an_unreachable_scheduler_is_named(oven, monkeypatch):
    monkeypatch.setattr("transect.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:  # bound but not listening, so nothing answers there
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(transect.TransectError, match=f"Cannot reach .* {address}"):
            transect.explore(oven, scheduler=address)
