"""Timers for the benchmark. A timer is a function that runs a task and returns its seconds."""

import gc
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

WEKA_COMMAND = ["java", "-cp", os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")]

# A child's peak memory starts at its parent's, so a small process must launch the command.
LAUNCHER_SCRIPT = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def make_call_timer(function, *arguments, **options):
    """Return a timer that calls `function` with `arguments` and `options`."""

    def timer():
        gc.collect()
        start = perf_counter()
        result = function(*arguments, **options)
        seconds = perf_counter() - start
        del result  # after the clock stops, as Java's garbage is collected later too
        return seconds

    return timer


class CommandTimer:
    """A timer for a subprocess. After a run, `peak_megabytes` is its peak memory."""

    def __init__(self, *arguments):
        self.arguments = list(map(str, arguments))

    def __call__(self):
        command = [sys.executable, "-S", "-c", LAUNCHER_SCRIPT, *self.arguments]
        seconds, self.peak_megabytes = map(float, subprocess.check_output(command).split())
        return seconds


class PeerProcess:
    """A persistent process that runs one fit per input line, and prints its seconds."""

    def __init__(self, *arguments, script):
        command = [*arguments, Path(__file__).with_name(script)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def make_fit_timer(self, *request):
        """Return a timer that sends the fields of `request` to the process."""

        def timer():
            print(*request, sep="\t", file=self.process.stdin, flush=True)
            return float(self.process.stdout.readline())

        return timer


def sum_timers(timers):
    """Return a timer that runs all of `timers` and adds their times."""
    timers = list(timers)
    return lambda: sum(timer() for timer in timers)


def measure_medians(*timers, rounds=7, warm_up=2):
    """Return the median seconds of each of `timers` over `rounds`, after `warm_up` rounds.

    The timers are interleaved, so that a temporary slowdown of the machine affects them all.
    """
    seconds = [[timer() for timer in timers] for _ in range(warm_up + rounds)]
    return [median(column) for column in zip(*seconds[warm_up:])]
