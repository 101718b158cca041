"""A Neo4j with neosemantics, for `load.py`. It needs Java 17 on the PATH, and a folder of jars:

mvn -f benchmarks/neosemantics.xml dependency:copy-dependencies -DoutputDirectory=JARS
"""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import neo4j
import psutil

from kbgraph.cypher.server.settings import HOST

# This Neo4j is older than usage reporting and fleet discovery, and refuses their settings.
_SETTINGS = """
server.bolt.listen_address={address}
server.http.enabled=false
dbms.security.auth_enabled=false
server.memory.pagecache.size=4g
"""
_OPENED = "java.nio", "java.io", "sun.nio.ch"
_JAVA = "java", "-Xms4g", "-Xmx4g", *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED)


@contextmanager
def neosemantics_server(jars: Path, home: Path) -> Iterator[tuple[neo4j.Driver, psutil.Process]]:
    with socket.create_server((HOST, 0)) as free:
        address = f"{HOST}:{free.getsockname()[1]}"
    (home / "plugins").mkdir(parents=True)
    shutil.copy(next(jars.glob("neosemantics-*.jar")), home / "plugins")
    (home / "neo4j.conf").write_text(_SETTINGS.format(address=address))
    program = "org.neo4j.server.CommunityEntryPoint", f"--home-dir={home}", f"--config-dir={home}"
    command = *_JAVA, "-cp", jars.resolve() / "*", *program
    with (
        subprocess.Popen(command, stdout=sys.stderr) as server,
        neo4j.GraphDatabase.driver(f"bolt://{address}") as driver,
    ):
        try:
            while server.poll() is None:
                with suppress(neo4j.exceptions.ServiceUnavailable):
                    driver.verify_connectivity()
                    break
                time.sleep(1)
            yield driver, psutil.Process(server.pid)
        finally:
            server.terminate()
