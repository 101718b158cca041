"""Only kbgraph's own processes are tuned. The library leaves its caller's process as it finds it."""

import subprocess
import sys

from small_graph import kb  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits


def printed(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()


def test_the_command_imports_the_driver_without_pandas_which_can_still_be_imported_later():
    program = """
import sys
from kbgraph.cypher.importing import import_driver
import_driver()
print("neo4j" in sys.modules, "pandas" in sys.modules, "pyarrow" in sys.modules)
import pandas
"""
    assert printed(program) == ["True", "False", "False"]


def test_a_program_can_send_pandas_objects_and_its_collector_is_never_paused(kb):  # noqa: F811
    program = """
import gc, kbgraph
gc.disable = gc.freeze = gc.set_threshold = None
with kbgraph.connect() as kb:
    print(kb.link("Is asthma inherited?", kbs=["small"]).entities[0].text)
    import pandas
    print(kb.graph.driver.execute_query("RETURN size($values)", values=pandas.Series([1, 2, 3])).records[0][0])
"""
    assert printed(program) == ["asthma", "3"]


def test_blas_has_one_thread_during_a_batch_and_the_programs_own_number_afterwards(kb):  # noqa: F811
    def threads(linker=None):
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(3, "blas"):
        assert 1 in kb.with_linker(threads, kbs=["small"])
        assert threads() == {3}
