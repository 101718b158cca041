"""The local Neo4j of one home folder: its files, and finding and stopping its process. `launch` starts it."""

import json
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import psutil

from kbgraph.common.errors import ServerError
from kbgraph.cypher.failures import tells_of_full_disk
from kbgraph.cypher.server import settings

_STOP_SECONDS = 60
_BROKEN_STOP_SECONDS = 3
"""A server whose store has failed may never finish its shutdown. Its log of commits recovers it."""
# The process is asked for its folder before every query, and making the Process object takes longer than that.
_process = lru_cache(maxsize=4)(psutil.Process)


@dataclass(frozen=True, slots=True)
class Running:
    """One run of the server."""

    pid: int
    bolt_port: int
    http_port: int

    @property
    def uri(self) -> str:
        return f"bolt://{settings.HOST}:{self.bolt_port}"

    @property
    def browser_url(self) -> str:
        return f"http://{settings.HOST}:{self.http_port}/browser/"


class LocalServer:
    """The local server of one home. Its process is recognised by its working directory, which is in that home.

    A recorded process id may have been reused or copied with the home, so it never decides what gets a signal.
    """

    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        self.folder = self.home / "neo4j"
        self.password_file = self.home / "password"
        self.log_file = self.folder / "logs" / "console.log"
        self.catalogue_file = self.folder / "knowledge-bases.json"
        # There from when text is deleted until it has been erased from the store's files.
        self.erasure_file = self.folder / "erasure-owed"
        # There only while the server takes queries: written after it has started, and removed before it stops.
        self.record_file = self.folder / "running.json"

    def password(self) -> str:
        try:
            return self.password_file.read_text(encoding="utf-8-sig").strip()
        except OSError as error:
            raise self._folder_failure(error) from error

    def running(self) -> Running | None:
        """The server, if it is ready. This takes no lock and writes nothing."""
        try:
            running = Running(**json.loads(self.record_file.read_bytes()))
            process = psutil.Process(running.pid)
            ready = self._owns(process) and not self._was_moved(process) and self.password_file.exists()
        except (OSError, ValueError, TypeError, psutil.Error):
            return None
        return running if ready else None

    def is_up(self, running: Running) -> bool:
        """Whether this run of the server still takes queries. It is cheap enough to ask before every query."""
        return self.record_file.exists() and self.holds(running)

    def holds(self, running: Running) -> bool:
        """Whether that process lives, and its folder is still here."""
        try:
            return self.folder.samefile(_process(running.pid).cwd())
        except (OSError, psutil.Error):
            return False

    def stop(self, patience: float = _STOP_SECONDS) -> bool:
        """Stop the server, and say whether one ran. It is killed after `patience` seconds."""
        if not self.folder.is_dir():
            return False
        with self.locked():
            return self.end_processes(patience)

    def stop_if_broken(self) -> ServerError | None:
        """After a failed write to its files Neo4j refuses all work, so stop it and let the next query start it anew."""
        with suppress(OSError):
            if "Database panic" in self.log() or not self.has_room():
                self.stop(_BROKEN_STOP_SECONDS)
                return self.failure("failed")
        return None

    def log(self) -> str:
        return self.log_file.read_text(encoding="utf-8", errors="replace")

    def has_room(self) -> bool:
        return shutil.disk_usage(self.folder).free > 1 << 20

    def failure(self, verb: str) -> ServerError:
        """An error that names the cause, as far as the log and the free disk space show it."""
        if tells_of_full_disk(self.log()) or not self.has_room():
            return ServerError(f"The disk that holds {self.home} is full. Free some space and run the command again.")
        return ServerError(f"The local Neo4j {verb}. Run the command again; if this repeats, see {self.log_file}.")

    def record(self, running: Running) -> None:
        self.record_file.write_text(json.dumps(asdict(running)), encoding="utf-8")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock for starting or stopping the server. The system releases it when its holder dies."""
        from filelock import FileLock

        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            self.folder.chmod(0o700)  # A copy may have lost its mode.
            with FileLock(self.folder / "start.lock"):
                yield
        except OSError as error:
            raise self._folder_failure(error) from error

    def end_processes(self, patience: float = _STOP_SECONDS) -> bool:
        """With the lock held, end this home's server, whether or not it was recorded."""
        self.record_file.unlink(missing_ok=True)
        processes = [process for process in psutil.process_iter() if self._owns(process)]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                # A moved server would write to its old path as it shuts down. Its log of commits recovers it.
                if not self._was_moved(process):
                    process.terminate()
                    _wait_for_end(process, patience)
                process.kill()
                _wait_for_end(process, _STOP_SECONDS)
        return bool(processes)

    def _owns(self, process: psutil.Process) -> bool:
        try:
            return self.folder.samefile(process.cwd()) and settings.MAIN_CLASS in process.cmdline()
        except (OSError, psutil.Error):
            return False

    def _was_moved(self, process: psutil.Process) -> bool:
        """Whether the path that the server was started with no longer leads to its folder."""
        try:
            return not self.folder.samefile(process.cmdline()[-1].removeprefix("--home-dir="))
        except (OSError, IndexError):
            return True

    def prepare_password(self) -> None:
        """With the lock held and the server stopped, make a password if there is none."""
        if not (self.password_file.exists() and self.password()):
            # Neo4j keeps its users, and none of the graph, in the system database, which it makes anew.
            for part in ("databases", "transactions"):
                shutil.rmtree(self.folder / "data" / part / "system", ignore_errors=True)
            self.password_file.unlink(missing_ok=True)
            self.password_file.touch(mode=0o600, exist_ok=False)
            self.password_file.write_text(secrets.token_hex(16), encoding="utf-8")
        self.password_file.chmod(0o600)

    def _folder_failure(self, error: OSError) -> ServerError:
        return ServerError(
            f"Cannot use {error.filename or self.home}: {error.strerror}. Fix that, or point KBGRAPH_HOME elsewhere."
        )


def _wait_for_end(process: psutil.Process, seconds: float) -> None:
    # psutil's own wait never ends for a zombie, which is what remains in a container without an init process.
    # A killed process reads as one while its other threads still hold its ports and the store's lock.
    deadline = time.monotonic() + seconds
    while process.is_running() and time.monotonic() < deadline:
        if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
            return
        time.sleep(0.02)
