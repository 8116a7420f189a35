"""Ending a worker when its parent ends, and a member's processes when the worker ends.

This is all that differs between operating systems. POSIX has process groups for it, and Windows
has job objects.
"""

import contextlib
import functools
import os
import signal
import sys
import threading
from collections.abc import Iterator
from multiprocessing.connection import Connection

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    # A job's JOBOBJECT_EXTENDED_LIMIT_INFORMATION, as 32-bit words.
    LIMITS_CLASS = 9
    LIMITS_WORDS = 36
    FLAGS_WORD = 4
    KILL_ON_JOB_CLOSE = 0x2000
    RIGHTS_TO_ASSIGN = 0x0101  # PROCESS_SET_QUOTA and PROCESS_TERMINATE

    _kernel32 = ctypes.WinDLL("kernel32")
    _kernel32.CreateJobObjectW.restype = wintypes.HANDLE
    _kernel32.OpenProcess.restype = wintypes.HANDLE

    @contextlib.contextmanager
    def children_ignore_interrupts() -> Iterator[None]:
        """A process that starts in this block does not get Ctrl-C."""
        _kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            _kernel32.SetConsoleCtrlHandler(None, False)

    def tie_to_this_process(pid: int) -> None:
        """Have Windows end a process, and all that it starts, as soon as this process ends."""
        process = wintypes.HANDLE(_kernel32.OpenProcess(RIGHTS_TO_ASSIGN, False, pid))
        _kernel32.AssignProcessToJobObject(_job(), process)
        _kernel32.CloseHandle(process)

    @functools.cache
    def _job() -> wintypes.HANDLE:
        """A job whose processes end when its handle closes. Only this process has the handle."""
        job = wintypes.HANDLE(_kernel32.CreateJobObjectW(None, None))
        limits = (wintypes.DWORD * LIMITS_WORDS)()
        limits[FLAGS_WORD] = KILL_ON_JOB_CLOSE
        _kernel32.SetInformationJobObject(job, LIMITS_CLASS, limits, ctypes.sizeof(limits))
        return job

    def _lead_group(lifeline: Connection) -> None:
        """Join this process's own job, which the processes that it starts will share."""
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
        tie_to_this_process(os.getpid())

    def kill_group(pid: int) -> None:
        """End a worker and the processes that it started."""
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGTERM)

else:
    import fcntl

    @contextlib.contextmanager
    def children_ignore_interrupts() -> Iterator[None]:
        """A process that starts in this block does not get Ctrl-C."""
        earlier_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, earlier_mask)

    def tie_to_this_process(pid: int) -> None:
        """On POSIX a parent has nothing to do: the worker ties itself, in `end_with_parent`."""

    def _lead_group(lifeline: Connection) -> None:
        """Start a process group, which the processes that this one starts will share."""
        os.setsid()
        # When the pipe closes, Linux sends the group SIGIO, which ends it. That works even while
        # a library's code holds the GIL, and so lets no thread of ours run.
        with contextlib.suppress(OSError):
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def kill_group(pid: int) -> None:
        """End a worker and the processes that it started."""
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        with contextlib.suppress(OSError):  # a worker that is still starting leads no group
            os.kill(pid, signal.SIGKILL)


def end_with_parent(lifeline: Connection) -> None:
    """Make this worker, and all that it starts, end when its parent does.

    `lifeline` is a pipe to which the parent never writes. It closes when the parent ends.
    """

    def wait_for_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        kill_group(os.getpid())

    _lead_group(lifeline)
    threading.Thread(target=wait_for_parent, daemon=True).start()
