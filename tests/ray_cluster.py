"""A real Ray cluster on loopback, started as the manual says: a head with no cores, and workers."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

RAY = Path(sys.executable).with_name("ray")
_SMALL_AND_LOCAL = (
    *("--block", "--node-ip-address=127.0.0.1", "--num-gpus=0"),
    *("--object-store-memory=100000000", "--dashboard-agent-listen-port=0"),
    *("--min-worker-port=0", "--max-worker-port=0"),
)
_QUICK_TO_MISS_A_NODE = """{"health_check_initial_delay_ms": 1000, "health_check_period_ms": 500}"""


class Cluster:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.address, self.nodes, self._folder = f"127.0.0.1:{self._port}", [], folder
        # What a driver needs too.
        self.environment = {
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray to loopback
            "RAY_TMPDIR": str(folder),
        }

    def add_head(self):
        # Without this file, the head asks the clouds' metadata services where it runs, even with
        # usage statistics off.
        (self._folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        flags = ["--head", f"--port={self._port}", "--num-cpus=0", "--include-dashboard=false"]
        flags += ["--disable-usage-stats", f"--system-config={_QUICK_TO_MISS_A_NODE}"]
        self._start(flags, HOME=str(self._folder))

    def add_worker(self):
        paths = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
        flags = [f"--address={self.address}", "--num-cpus=1"]
        return self._start(flags, PYTHONPATH=os.pathsep.join(filter(None, paths)))

    def kill(self, node):
        """As when its machine fails. Its worker processes follow their raylet."""
        with suppress(ProcessLookupError):
            os.killpg(node.pid, signal.SIGKILL)
        node.communicate()
        self.nodes.remove(node)

    def _start(self, flags, **environment):
        node = subprocess.Popen(
            [RAY, "start", *_SMALL_AND_LOCAL, *flags],
            env=os.environ | self.environment | environment | {"PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.nodes.append(node)
        said = ""
        while "will now block" not in said:
            line = node.stdout.readline()
            assert line, said
            said += line
        return node


@contextmanager
def running_cluster(workers=2):
    with tempfile.TemporaryDirectory() as folder:  # short, for its sockets' paths
        cluster = Cluster(Path(folder))
        try:
            cluster.add_head()
            for _ in range(workers):
                cluster.add_worker()
            yield cluster
        finally:
            for node in reversed(cluster.nodes.copy()):
                cluster.kill(node)
