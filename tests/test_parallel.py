import multiprocessing
import threading
import time

import cv2
import pytest
from threadpoolctl import threadpool_info

from fusiform.parallel import on_cores, ordered_map, shared_map


def threads_used(parts=6, meeting=1):
    """With `meeting` of two, a part waits until another is under way beside it."""
    barrier = threading.Barrier(meeting, timeout=30)
    return len(set(shared_map(lambda _: (barrier.wait(), threading.get_ident())[1], range(parts))))


def test_a_lone_item_gets_the_jobs_and_several_get_one_each():
    assert list(ordered_map(lambda _: threads_used(meeting=2), ["photo"], jobs=2)) == [2]
    assert list(ordered_map(lambda _: threads_used(), ["photo"], jobs=1)) == [1]
    assert list(ordered_map(lambda _: threads_used(), range(5), jobs=2)) == [1] * 5


@pytest.mark.parametrize("in_helper", [True, False])
def test_a_failed_part_is_raised_whichever_thread_took_it(in_helper):
    barrier = threading.Barrier(2, timeout=30)

    def part(_):
        barrier.wait()
        return 1 / ((threading.current_thread() is threading.main_thread()) != in_helper)

    with on_cores(2):
        with pytest.raises(ZeroDivisionError):
            shared_map(part, range(2))
        assert threads_used(meeting=2) == 2
        assert shared_map(abs, range(-50, 0)) == list(range(50, 0, -1))


def test_limits_are_lifted_after_a_failure():
    before = cv2.getNumThreads()
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda number: 1 / number, [2, 1, 0, 3]))
    assert cv2.getNumThreads() == before


def test_a_paused_iterator_holds_no_limits():
    def limits():
        return cv2.getNumThreads(), [library["num_threads"] for library in threadpool_info()]

    before, results = limits(), ordered_map(lambda _: cv2.getNumThreads(), range(50), jobs=2)
    assert next(results) == 1
    deadline = time.monotonic() + 30
    while limits() != before:
        assert time.monotonic() < deadline


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_does_not_wait_for_its_parents_threads():
    with on_cores(2):
        threads_used(meeting=2)
        child = multiprocessing.get_context("fork").Process(target=threads_used, daemon=True)
        child.start()
    child.join(30)
    assert child.exitcode == 0
