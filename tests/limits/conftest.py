"""Runs each test of this folder in a process of its own, with capped memory and time.

Its arguments are pickled, so it can take `tmp_path` and parameters but no other fixture.
"""

import inspect

import pytest
from forking import PROCESSES
from limits.table import run_capped

SECONDS = 120


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    names = inspect.signature(pyfuncitem.function).parameters
    arguments = {name: pyfuncitem.funcargs[name] for name in names}
    test = f"limits.{pyfuncitem.path.stem}", pyfuncitem.originalname, arguments
    failures, sender = PROCESSES.Pipe(duplex=False)
    child = PROCESSES.Process(target=run_capped, args=(*test, sender))
    child.start()
    sender.close()
    try:
        failure = failures.recv() if failures.poll(SECONDS) else f"it took over {SECONDS} s"
    except EOFError:
        child.join()
        failure = f"its process ended with the status {child.exitcode}"
    finally:
        child.kill()
        child.join()
    if failure:
        pytest.fail(failure, pytrace=False)
    return True
