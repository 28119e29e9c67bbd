"""Fitting restores the state of the cyclic garbage collector."""

import gc
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import minitree
from minitree.fast.engine import pause_garbage_collector


@pytest.fixture(autouse=True)
def enable_collector():
    gc.enable()
    yield
    gc.enable()


def test_overlapping_fits_leave_collector_enabled(monkeypatch):
    """The first fit enables the collector just after the second fit reads that it is disabled."""
    data = minitree.read("play-tennis")
    isenabled = gc.isenabled
    state_read = Event()
    collector_enabled = Event()

    def read_state_and_block():
        is_enabled = isenabled()
        state_read.set()
        collector_enabled.wait(60)
        return is_enabled

    with ThreadPoolExecutor(1) as pool:
        with pause_garbage_collector():
            monkeypatch.setattr(gc, "isenabled", read_state_and_block)
            future = pool.submit(minitree.fit, data)
            assert state_read.wait(60)
        collector_enabled.set()
        future.result()
    assert isenabled()


def test_disabled_collector_stays_disabled():
    gc.disable()
    minitree.fit(minitree.read("play-tennis"))
    assert not gc.isenabled()


def test_failed_fit_enables_collector():
    with pytest.raises(minitree.MinitreeError):
        minitree.fit(minitree.read("play-tennis"), max_depth=-1)
    assert gc.isenabled()
