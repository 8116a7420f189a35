"""A process without threads, from which workers are forked with the kernels already loaded.

A fork of the caller could inherit a lock that one of its threads holds, and wait for ever. The
server is a fresh interpreter, runs no user's code, and lasts as long as its caller.
"""

import atexit
import contextlib
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

from mcs_cli.core.errors import InputError
from mcs_cli.core.locations import PACKAGE
from mcs_cli.core.threads import THREAD_VARIABLES

ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1") | {
    "JE_ARROW_MALLOC_CONF": "background_thread:false"
}
_lock = threading.RLock()
_servers: dict[int, "ForkServer"] = {}  # by process, as a caller may itself be forked


class ForkServer:
    def __init__(self) -> None:
        self.socket, theirs = socket.socketpair()
        code = (
            f"import sys; sys.path += [{str(PACKAGE.parent)!r}]; import {__name__} as s; "
            f"s.serve({theirs.fileno()})"
        )
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD,
                start_new_session=True,  # the caller hears Ctrl-C, and ends its workers
            )
        self.messages = Connection(os.dup(self.socket.fileno()))
        atexit.register(self.stop, os.getpid())

    def stop(self, owner: int) -> None:
        if owner == os.getpid() and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)


def start() -> ForkServer:
    """Called early, it lets the server load its libraries while the caller reads the data."""
    with _lock:
        if os.getpid() not in _servers or _servers[os.getpid()].process.poll() is not None:
            _servers[os.getpid()] = ForkServer()
        return _servers[os.getpid()]


def fork_worker(miniatures: list[dict[str, Any]]) -> tuple[Connection, int]:
    """A connection to a new worker, and its process. The server first tries out these methods."""
    with _lock:
        server, (ours, theirs) = start(), socket.socketpair()
        try:
            with theirs:
                socket.send_fds(server.socket, [b"."], [theirs.fileno(), 2])
            server.messages.send(miniatures)
            while isinstance(answer := server.messages.recv(), str):
                logging.getLogger(__name__).info(answer)
        except BaseException as error:  # what it has yet to say would be taken for a later answer
            _servers.pop(os.getpid()).stop(os.getpid())
            if isinstance(error, EOFError | OSError):
                raise InputError("no worker could be started; check the free memory") from None
            raise
    return Connection(ours.detach()), answer


def serve(descriptor: int) -> None:
    channel, messages = socket.socket(fileno=descriptor), Connection(os.dup(descriptor))
    relay = logging.Handler()
    relay.emit = lambda record: messages.send(record.getMessage())  # type: ignore[method-assign]
    logging.getLogger("mcs_cli").addHandler(relay)
    logging.getLogger("mcs_cli").setLevel(logging.INFO)
    import gc

    gc.disable()  # collecting among the libraries' own objects would take a third of starting
    from mcs_cli.experiment import warm_up, workers

    warm_up.load_compiler()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that ended workers leave nothing behind
    with contextlib.suppress(EOFError, OSError):
        while descriptors := socket.recv_fds(channel, 1, 2)[1]:
            warm_up.warm_up(messages.recv())
            gc.freeze()  # a worker's collection would otherwise copy every page
            if not (worker := os.fork()):
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    logging.getLogger("mcs_cli").handlers = [logging.NullHandler()]
                    channel.close()
                    messages.close()
                    for stream in (1, 2):  # whatever a member prints stays out of the results
                        os.dup2(descriptors[1], stream)
                    gc.enable()
                    workers.work(Connection(descriptors[0]))
                finally:
                    os._exit(0)
            for unused in descriptors:
                os.close(unused)
            messages.send(worker)
    os.killpg(0, signal.SIGKILL)
