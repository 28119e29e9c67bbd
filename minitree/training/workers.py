"""Parallel fitting in worker processes, which never outlive the calling process."""

import os
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING, Any

from minitree.core.builder import build_tree
from minitree.core.engine import Engine
from minitree.core.method import Method
from minitree.core.node import Node, iter_preorder
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError, Parameter
from minitree.fast.checks import create_fast_engine
from minitree.fast.engine import DatasetIndex, pause_garbage_collector
from minitree.fast.scores import is_built_in
from minitree.fast.snapshot import has_replaced_definitions
from minitree.training.option import validate_jobs
from minitree.training.preparation import TrainingPlan, create_plain_engine

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from threading import Lock

type Job = tuple[object, ...]  # the arguments of one call
type FlatTree = list[tuple[Node, list[int]]]  # each node with its branches, in preorder

MIN_PARALLEL_SECONDS = 1.0  # less work finishes before the workers have started
MAX_WORKERS = 61  # the limit of `ProcessPoolExecutor` on Windows

_worker_function: Callable[..., Any]
# Held while a result may be in transit, as a partly sent result would hang the parent process.
_idle_lock: Lock


def run_jobs[Result](
    function: Callable[..., Result], jobs: Sequence[Job], process_count: int
) -> Iterator[Result]:
    """Yield `function(*job)` for each of `jobs`, in order, using up to `process_count` processes.

    `function` is pickled once for all workers.
    """
    if validate_jobs(process_count) == 1 or len(jobs) < 2:
        yield from (function(*job) for job in jobs)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import Pipe, get_context

    context = get_context("spawn")
    pickled = pickle.dumps(function)
    # Use shared memory: writing to a pipe would block forever if a worker died during start-up.
    shared_buffer = context.RawArray("c", len(pickled))
    shared_buffer.raw = pickled
    shutdown_pipe, parent_end = Pipe(duplex=False)  # workers exit when `parent_end` closes
    worker_count = min(process_count, len(jobs), MAX_WORKERS)
    pool = ProcessPoolExecutor(
        worker_count, context, _initialize_worker, (shared_buffer, shutdown_pipe)
    )
    with shutdown_pipe, pool, parent_end:
        try:
            with _block_interrupts():
                futures = [pool.submit(_run_job, job) for job in jobs[:worker_count]]
            futures += [pool.submit(_run_job, job) for job in jobs[worker_count:]]
            for future in futures:
                yield future.result()
        except BrokenExecutor:
            raise MinitreeError(
                t"a worker process died, perhaps for lack of memory, or as a script lacks "
                t'`if __name__ == "__main__"`; try {Parameter("jobs", 1)}'
            ) from None
        pool.shutdown()


@contextmanager
def _block_interrupts() -> Iterator[None]:
    """Block SIGINT. New workers inherit the mask, so Ctrl-C cannot interrupt their imports."""
    set_mask = getattr(signal, "pthread_sigmask", None)
    if set_mask is None:  # on Windows
        yield
        return
    previous_mask = set_mask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        set_mask(signal.SIG_SETMASK, previous_mask)


def grow_trees_in_parallel(
    plan: TrainingPlan, row_subsets: list[list[int]], jobs: int
) -> Iterator[Node] | None:
    """Return a tree for each of `row_subsets`, or None if they should grow in this process.

    Workers are not used for a short fit, nor for custom parts, which a worker may fail to import.
    """
    method = plan.plain_engine.method._replace(prune=None)
    if not all(map(is_built_in, (method.criterion, method.splits, method.thresholds))):
        return None
    if plan.options.max_features is not None:  # all the trees draw from one random stream
        return None
    estimated_seconds = len(row_subsets) * (perf_counter() - plan.start_time)
    if choose_process_count(estimated_seconds, jobs) == 1:
        return None
    data = plan.data.replace(source=None)
    builder = _TreeBuilder(
        data, method, plan.plain_engine.codes, plan.training.weights, bool(plan.fast_index)
    )
    flat_trees = run_jobs(builder.build_flat_tree, [(rows,) for rows in row_subsets], jobs)
    return map(unflatten_tree, flat_trees)


def choose_process_count(seconds: float, process_count: int) -> int:
    """Return `process_count` if `seconds` of work justifies starting workers, and otherwise 1.

    A definition that was replaced at run time exists only in this process, so it also gives 1.
    """
    if (
        validate_jobs(process_count) == 1
        or seconds < MIN_PARALLEL_SECONDS
        or has_replaced_definitions()
    ):
        return 1
    return process_count


@dataclass
class _TreeBuilder:
    """The picklable state that a worker needs to grow trees on subsets of `data`."""

    data: EncodedDataset
    method: Method
    codes: Sequence[float] | None
    weights: Sequence[float] | None
    use_fast_engine: bool

    @cached_property
    def engine(self) -> Engine:
        plain = create_plain_engine(self.data, self.method, self.codes)
        return (
            create_fast_engine(plain, DatasetIndex(self.data), observed=False)
            if self.use_fast_engine
            else plain
        )

    def build_flat_tree(self, rows: list[int]) -> FlatTree:
        """Grow a tree on the row indices `rows`, and return it flattened."""
        with pause_garbage_collector():
            return flatten_tree(
                build_tree(self.engine.create_rows(rows, self.weights), self.engine)
            )


def flatten_tree(root: Node) -> FlatTree:
    """Detach the nodes under `root` and return them as a list, as pickle limits nesting depth."""
    flat_tree = [(node, list(node.children)) for node, _ in iter_preorder(root)]
    for node, _ in flat_tree:
        node.children = {}
    return flat_tree


def unflatten_tree(flat_tree: FlatTree) -> Node:
    """Link the nodes of `flat_tree` again, and return the root."""
    subtrees: list[Node] = []
    for node, branches in reversed(flat_tree):
        node.children = {branch: subtrees.pop() for branch in branches}
        subtrees.append(node)
    return subtrees[0]


def _initialize_worker(shared_buffer: Any, shutdown_pipe: Connection) -> None:
    """Load the function in `shared_buffer`, and start a thread that watches `shutdown_pipe`."""
    from threading import Lock, Thread

    global _worker_function, _idle_lock
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent process handles Ctrl-C
    _idle_lock = Lock()
    _idle_lock.acquire()
    Thread(target=_exit_on_shutdown, args=[shutdown_pipe], daemon=True).start()
    _worker_function = pickle.loads(shared_buffer.raw)


def _exit_on_shutdown(shutdown_pipe: Connection) -> None:
    """Wait until `shutdown_pipe` closes, and then terminate this worker."""
    try:
        shutdown_pipe.poll(None)
    finally:
        _idle_lock.acquire(timeout=1)
        os._exit(1)


def _run_job(job: Job) -> Any:
    """Call this worker's function with the arguments in `job`."""
    _idle_lock.release()
    try:
        return _worker_function(*job)
    finally:
        _idle_lock.acquire()
