"""One worker process: the server's handle to it, and the loop that it runs.

`multiprocessing` would re-import `__main__`, which under Streamlit is whichever page ran last.
Its executor, like loky's, also fails every pending task when one worker is killed.

Each message on the pipes is a pickled `bytes` object that holds the pickled payload, so a payload
that cannot be unpickled does not desynchronize the stream.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import psutil

from risklab.server import heap

_BOOTSTRAP = (
    f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import run_worker; "
    "run_worker(int(sys.argv[1]))"
)
_PR_SET_PDEATHSIG = 1
_MONITOR_INTERVAL_SECONDS = 1


class WorkerDiedError(RuntimeError):
    """The worker process exited before it replied."""


class WorkerProcess:
    """A low-priority child process that runs one task at a time.

    On Linux it is killed when the thread that created it exits.

    Parameters
    ----------
    environment : mapping
        Variables to add to the server's environment.
    """

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.task_count = 0
        # A separate process group keeps the terminal's Ctrl-C from reaching the worker.
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOTSTRAP, str(os.getpid()), *_build_import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **environment, "PYTHONSAFEPATH": "1"},
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    def send_request(self, request: bytes) -> bytes:
        """Send a pickled `(function, args)`, and return the pickled `(result, exception)`."""
        self.task_count += 1
        try:
            _write_message(self._requests, request)
            return cast(bytes, pickle.load(self._replies))
        except OSError, EOFError, pickle.UnpicklingError:
            self.close()
        raise WorkerDiedError(f"the worker exited with status {self._process.returncode}")

    def kill(self) -> None:
        """Kill the process. Any thread may call this."""
        self._process.kill()

    def close(self) -> None:
        """Kill and reap the process, and close its pipes."""
        self._process.kill()
        self._process.wait()
        self._replies.close()
        with suppress(OSError):  # raised if part of a request is still buffered
            self._requests.close()


def _build_import_path() -> list[str]:
    """Return `sys.path` without the working directory, where a `random.py` would be executed."""
    entries = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(".")]
    return [*entries, str(Path(__file__).parents[2])]


def _write_message(pipe: IO[bytes], payload: bytes) -> None:
    pickle.dump(payload, pipe)
    pipe.flush()


def _execute_request(request: bytes) -> bytes:
    try:
        function, args = pickle.loads(request)
        return pickle.dumps((function(*args), None))
    except Exception as error:
        error.add_note("Worker traceback:\n" + "".join(traceback.format_tb(error.__traceback__)))
        try:
            return pickle.dumps((None, error))
        except Exception as pickling_error:
            return pickle.dumps((None, pickling_error))


def _monitor_server(server_pid: int) -> None:
    """Trim the heap periodically, and exit once the server has."""
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(server_pid)
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_MONITOR_INTERVAL_SECONDS)
            heap.trim_heap()
    os._exit(1)


def run_worker(server_pid: int) -> None:
    """Answer requests on standard input until the process `server_pid` exits."""
    if sys.platform == "linux":  # unlike the monitor thread, this does not need the GIL
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    if sys.platform != "win32":
        os.nice(10)  # the server's requests take priority
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a task's `print` must not corrupt the replies
    threading.Thread(target=_monitor_server, args=[server_pid], daemon=True).start()
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        while True:
            _write_message(replies, _execute_request(pickle.load(sys.stdin.buffer)))
    os._exit(0)
