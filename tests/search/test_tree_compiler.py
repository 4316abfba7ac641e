import subprocess
import sys

from burnish.search.schedule.tree_compiler import SCRIPT


def test_the_second_process_runs_to_its_end():
    """A first run would hide its failure, and only be slower."""
    done = subprocess.run([sys.executable, "-P", "-c", SCRIPT], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
