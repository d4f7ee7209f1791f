import multiprocessing
import os
import signal

import pytest

from geolinker.processes import process_pool


@pytest.fixture(autouse=True)
def _usual_handler():
    """A shell's background job ignores Ctrl-C."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


def test_ctrl_c_during_a_fork_is_not_lost():
    presses = [signal.SIGINT]  # a hook cannot be taken back, so it acts only once
    os.register_at_fork(after_in_parent=lambda: presses and signal.raise_signal(presses.pop()))
    with pytest.raises(KeyboardInterrupt), process_pool(abs, 1, "fork") as submit:
        submit(-1)()


def test_a_worker_that_is_starting_leaves_ctrl_c_to_its_parent():
    earlier = set(multiprocessing.active_children())
    with process_pool(abs, 1, "spawn") as submit:
        result = submit(-1)
        (worker,) = set(multiprocessing.active_children()) - earlier
        os.kill(worker.pid, signal.SIGINT)
        assert result() == 1
