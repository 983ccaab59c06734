"""Processes forked from one that has loaded the libraries, which would take most of their time.

Python has one fork server for each process, so all tests that use it must agree on what it loads.
"""

import multiprocessing

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        *("pytest", "timm", "vmmr_data.cli.app", "vmmr_data.chain.building"),
        *("vmmr_data.spiders.stage", "vmmr_data.training.fitting"),
        *("vmmr_data.training.recognizer", "vmmr_data.searching.indexing"),
    ]
)
