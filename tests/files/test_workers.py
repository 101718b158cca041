import os
import subprocess
import sys

import psutil
import pytest
from small_graph import alive, wait_for

from kbgraph.common.workers import WorkerLostError, Workers

# It has no guard for __main__, as a user's script need not.
BUSY_PARENT = """
import os, sys, time
from kbgraph.common.workers import Workers

def work(seconds):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(seconds)

with Workers(2, work, fork=sys.argv[1] == "fork") as workers:
    list(workers.map([600, 600]))
"""


def test_results_and_errors_come_in_order_and_tasks_are_read_lazily():
    tasks = iter([*map(str, range(20)), "x", *"123456789"])
    with Workers(2, int) as workers:
        results = workers.map(tasks)
        assert [next(results) for _ in range(20)] == list(range(20))
        with pytest.raises(ValueError, match="invalid literal"):
            next(results)
    assert list(tasks)


def test_a_worker_that_dies_is_an_error():
    with Workers(1, os._exit) as workers, pytest.raises(WorkerLostError):
        list(workers.map([1, 1, 1]))


@pytest.mark.parametrize("start", ["fork", "fresh"])
def test_busy_workers_end_when_their_parent_is_killed(tmp_path, start):
    (script := tmp_path / "script.py").write_text(BUSY_PARENT)
    with subprocess.Popen([sys.executable, script, start], stdout=subprocess.PIPE) as parent:
        workers = {int(parent.stdout.readline()) for _ in range(2)}
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(workers) == 2 and workers <= {child.pid for child in children}
    wait_for(lambda: not any(map(alive, children)))
