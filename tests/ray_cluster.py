"""A real Ray cluster on loopback: a head with no cores, and worker nodes with one each."""

import os
import secrets
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

_QUICK_TO_MISS_A_NODE = {"health_check_initial_delay_ms": 1000, "health_check_period_ms": 500}


@contextmanager
def running_cluster(workers=2):
    """Yields Ray's `Cluster`. Meanwhile this process's environment lets a driver join it."""
    paths = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ):
        os.environ.update(
            PYTHONPATH=os.pathsep.join(filter(None, paths)),
            RAY_AUTH_TOKEN=secrets.token_hex(16),
            RAY_USAGE_STATS_ENABLED="0",
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # on any system, this keeps Ray to loopback
            RAY_TMPDIR=folder,
        )
        import ray
        from ray.cluster_utils import Cluster

        # Without this file in its home, the head asks the clouds' metadata services where it runs,
        # even with usage statistics off.
        Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        cluster, home = Cluster(), os.environ["HOME"]
        try:
            os.environ["HOME"] = folder
            cluster.add_node(
                num_cpus=0, include_dashboard=False, _system_config=_QUICK_TO_MISS_A_NODE
            )
            os.environ["HOME"] = home
            for _ in range(workers):
                cluster.add_node(num_cpus=1)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()
