"""Joins a running Ray cluster. None is ever started here: on one machine, threads are faster."""

import logging
import os
import socket
from dataclasses import replace
from importlib.util import find_spec

from vmmr_data.core.cluster.options import ClusterOptions
from vmmr_data.core.errors import VmmrError

_SECONDS_TO_ANSWER = 5


def check_reachable(options: ClusterOptions) -> None:
    """Quickly, where Ray itself would go on trying a wrong address for many minutes."""
    if options.engine == "local":
        return
    if not find_spec("ray"):
        raise VmmrError("the engine ray needs Ray; run `pip install '.[ray]'` in the project")
    if (options := _located(options)).head:
        try:
            socket.create_connection(options.head, _SECONDS_TO_ANSWER).close()
        except (OSError, UnicodeError) as error:
            raise VmmrError(f"no Ray cluster answers at {options.address}: {error}") from error


def connect(options: ClusterOptions) -> None:
    """A connection that the user's program has made is used as it is."""
    if find_spec("ray"):
        import ray

        if ray.is_initialized():
            return
    check_reachable(options)
    # Whatever `log_to_driver` says, Ray would print a lost node's log on stdout, among the results.
    ray._private.worker._worker_logs_enabled = False
    try:
        ray.init(_located(options).address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError) as error:
        raise VmmrError(f"cannot join the Ray cluster ({options.address}): {error}") from error


def _located(options: ClusterOptions) -> ClusterOptions:
    if options.head:
        return options
    return replace(options, address=os.environ.get("RAY_ADDRESS") or "auto")
