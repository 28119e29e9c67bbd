"""The maximum size of the process pool."""

import concurrent.futures

import pytest

from minitree.training.workers import run_jobs


@pytest.mark.parametrize("core_count", [62, 256])
def test_worker_count_is_capped_at_the_windows_limit(monkeypatch, core_count):
    def raise_worker_count(workers, *_):
        raise LookupError(workers)

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", raise_worker_count)
    with pytest.raises(LookupError, match="61"):
        next(run_jobs(abs, [(1,)] * 300, core_count))
