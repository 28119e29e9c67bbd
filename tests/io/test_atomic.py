"""Durability of atomic writes."""

import errno
import os

import pytest

import minitree
from minitree.io.atomic_write import open_atomically


@pytest.mark.parametrize("text", ["new", "x" * 100_000], ids=["buffered", "large"])
def test_the_content_is_synced_before_the_rename(text, write, monkeypatch):
    path = write("old")
    states_at_fsync = []

    def record_state(descriptor):
        states_at_fsync.append((os.fstat(descriptor).st_size, path.read_text()))

    monkeypatch.setattr(os, "fsync", record_state)
    with open_atomically(path) as file:
        file.write(text)
    assert states_at_fsync == [(len(text), "old")]
    assert path.read_text() == text


def test_a_failed_fsync_keeps_the_existing_file(write, monkeypatch):
    path = write("old")

    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(minitree.MinitreeError, match="No space left"):
        minitree.fit(minitree.read("play-tennis")).save(path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "old"
