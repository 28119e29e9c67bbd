"""Parallel jobs: result order, error propagation and worker shutdown."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from support import ROOT

from minitree import MinitreeError
from minitree.training.workers import run_jobs

BLOCKING_CRITERION_SOURCE = """import os, time
def score(table):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)
"""


@pytest.mark.parametrize("worker_count", [1, 2])
def test_results_keep_job_order(worker_count):
    assert list(run_jobs(pow, [(2, n) for n in range(20)], worker_count)) == [
        2**n for n in range(20)
    ]


def test_job_exception_propagates_to_the_caller(capfd):
    with pytest.raises(ZeroDivisionError):
        list(run_jobs(divmod, [(1, n) for n in range(50)], 2))
    assert capfd.readouterr().err == ""


def test_worker_crash_is_reported():
    with pytest.raises(MinitreeError, match="jobs=1"):
        list(run_jobs(os._exit, [(1,), (1,)], 2))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(
    "signal_name, status", [("SIGTERM", 143), ("SIGINT", 130), ("SIGKILL", -9)]
)
def test_workers_exit_when_the_command_is_signaled(write, signal_name, status):
    argv = (
        "compare",
        "iris",
        "--jobs",
        "2",
        "--criteria",
        write(BLOCKING_CRITERION_SOURCE, "endless.py"),
    )
    with subprocess.Popen(
        [sys.executable, "-m", "minitree", *argv],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            worker_pids = {int(process.stdout.readline()) for _ in range(2)}
            assert len(worker_pids - {process.pid}) == 2
            process.send_signal(getattr(signal, signal_name))
            _, stderr = process.communicate(timeout=60)  # A running worker keeps the pipes open.
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == status
    # After SIGKILL, Python's resource tracker reports the resources that it released.
    assert stderr == b"" or signal_name == "SIGKILL"
