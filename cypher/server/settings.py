"""How the local Neo4j and its JVM are set up."""

import hashlib
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from kbgraph.common.errors import InputError
from kbgraph.cypher.browser_style import style_command

MAIN_CLASS = "org.neo4j.server.Neo4jCommunity"
HOST = "127.0.0.1"
USERNAME = "neo4j"
DATABASE = "neo4j"

# Neo4j reports its use and announces itself on the network unless told not to.
PRIVATE = {
    "dbms.usage_report.enabled": "false",
    "server.fleet_discovery.enabled": "false",
    "dbms.fleet_manager.enabled": "false",
    "client.allow_telemetry": "false",
}

JVM_OPTIONS = [
    *(f"--add-opens=java.base/{p}=ALL-UNNAMED" for p in ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")),
    "--enable-native-access=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "--sun-misc-unsafe-memory-access=allow",
    "-Djava.awt.headless=true",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:+UseCompactObjectHeaders",
    # Neo4j's calls go deep. With the usual inlining, the optimising compiler takes a whole core for the first minute.
    *("-XX:MaxInlineLevel=7", "-XX:FreqInlineSize=100", "-XX:InlineSmallCode=600", "-XX:LoopOptsCount=5"),
    # A load's transactions die young, so the simplest collector is the cheapest: G1 took a third of the server's time.
    "-XX:+UseSerialGC",
    "-Xmn128m",
    "-XX:SurvivorRatio=3",
    # The heap may take a third of the machine, so that a large query fits. The watcher keeps it near what is in use.
    "-XX:MaxRAMPercentage=35",
    "-Xms160m",
    "-XX:MinHeapFreeRatio=10",
    "-XX:MaxHeapFreeRatio=30",
    "-XX:-ShrinkHeapInSteps",
    *(["-XX:TrimNativeHeapInterval=10000"] if sys.platform == "linux" else []),
    # A commit touches memory all over the heap and the store, and takes a quarter less time with huge pages.
    *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
]

# Neo4j logs a failed query's message, which can quote its parameters. So all is off but starts, stops and a
# store's failure, and those go to standard output, which each start writes afresh.
_LOGS = """<Configuration status="off">
  <Appenders>
    <Console name="Console"><PatternLayout pattern="%d{ISO8601} %p %m%n"/></Console>
  </Appenders>
  <Loggers>
    <Root level="off"><AppenderRef ref="Console"/></Root>
    <Logger name="org.neo4j.server.CommunityBootstrapper" level="info"/>
    <Logger name="org.neo4j.dbms.database.DatabaseLifecycles" level="error"/>
    <Logger name="org.neo4j.monitoring.DatabaseHealth" level="error"/>
  </Loggers>
</Configuration>
"""
LOG_CONFIGURATIONS = {"server-logs.xml": _LOGS, "user-logs.xml": _LOGS}


def idle_seconds() -> float:
    """How long the server may go unused before it stops; 0 is for ever."""
    given = os.environ.get("KBGRAPH_IDLE_MINUTES") or "60"
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 60
    raise InputError(f"KBGRAPH_IDLE_MINUTES is {given!r}. Give a number of minutes, or 0 to keep Neo4j running.")


def java_options() -> list[str]:
    """The JVM's options. The user's come last, so they override kbgraph's."""
    return [*JVM_OPTIONS, *os.environ.get("KBGRAPH_JAVA_OPTIONS", "").split()]


def content_security_policy(*bolt_addresses: str) -> str:
    """Lets Neo4j Browser reach its own server and nothing else. By default it loads third-party scripts."""
    sockets = " ".join(f"ws://{address}" for address in bolt_addresses)
    return (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        f"connect-src 'self' {sockets}; frame-ancestors 'none'"
    )


def configuration(bolt_port: int, http_port: int, log_was_erased: bool = False) -> str:
    """The text of neo4j.conf."""
    settings = {
        **PRIVATE,
        "server.default_listen_address": HOST,
        "server.default_advertised_address": HOST,
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"{HOST}:{bolt_port}",
        "server.bolt.advertised_address": f"{HOST}:{bolt_port}",
        "server.http.enabled": "true",
        "server.http.listen_address": f"{HOST}:{http_port}",
        "server.http.advertised_address": f"{HOST}:{http_port}",
        "dbms.security.auth_enabled": "true",
        "dbms.security.http_access_control_allow_origin": f"http://{HOST}:{http_port}",
        "dbms.security.http_static_content_security_policy_header": content_security_policy(f"{HOST}:{bolt_port}"),
        "browser.post_connect_cmd": style_command().removeprefix(":"),
        # A ceiling: pages take memory only once the store has filled them.
        "server.memory.pagecache.size": f"{_machine_memory() // 4 >> 20}m",
        "server.http.x_forward.enabled": "false",
        "server.directories.import": "import",  # Else LOAD CSV reads any file that the user can.
        "db.logs.query.enabled": "OFF",
        "internal.dbms.dump_diagnostics": "false",
        # Otherwise a query is planned again for each order of magnitude in the size of a list that it is given.
        "internal.cypher.use_parameter_size": "false",
        # The commit log holds all that was written, deleted documents too, so keep only what recovery needs.
        "db.tx_log.rotation.size": "32m",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        # The log is cut only at a checkpoint, and a load adds over a gigabyte to it every minute.
        "db.checkpoint.interval.time": "1m",
        "db.recovery.fail_on_missing_files": str(not log_was_erased).lower(),
        "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
    }
    lines = [f"{name}={value}\n" for name, value in settings.items()]
    return "# kbgraph rewrites this file at every start.\n" + "".join(lines)


def first_credentials(password: str) -> str:
    """The text of auth.ini, as `neo4j-admin dbms set-initial-password` writes it.

    That tool would cost a second JVM, and takes the password on its command line, where any user can read it.
    """
    salt, rounds = secrets.token_bytes(32), 1024
    digest = salt + password.encode()
    for _ in range(rounds):
        digest = hashlib.sha256(digest).digest()
    return f"{USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{rounds}:\n"


def _machine_memory() -> int:
    memory: int = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # A container's limit, where there is one.
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return memory
