"""The driver is imported without pandas only where a program has shown no use for it."""

import subprocess
import sys


def printed(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()


def test_connecting_leaves_pandas_out_and_frames_still_come_back():
    program = """
import sys, kbgraph
with kbgraph.connect() as kb:
    print("pandas" in sys.modules, "pyarrow" in sys.modules)
    print(kb.graph.driver.execute_query("RETURN 7 AS n", result_transformer_=lambda rows: rows.to_df())["n"][0])
"""
    assert printed(program) == ["False", "False", "7"]


def test_a_program_that_imports_pandas_can_send_its_objects():
    program = """
from kbgraph import connect
import pandas
with connect() as kb:
    print(kb.graph.driver.execute_query("RETURN size($values)", values=pandas.Series([1, 2, 3])).records[0][0])
"""
    assert printed(program) == ["3"]
