"""Time a call or a command, with its peak memory, beside a peer.

Each benchmark file lists its `CASES`. Every side of a case runs in a process of its own, so that
peak memory is that side's alone.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

QUICK = 0.05  # a call shorter than this is noisy, so it gets more repeats
SLOW = 10.0  # a call longer than this is run once

# Set-up, given a scratch folder. It returns the call to time, or the arguments of a command.
Prepare = Callable[[Path], Callable[[], object] | Sequence[object]]


@dataclass(frozen=True)
class Case:
    """One job on one input."""

    name: str
    ours: Prepare
    peer_name: str = ""
    peer: Prepare | None = None
    is_repeated: bool = True  # not where a second run would find the first one's work done


def main(cases: Sequence[Case]) -> None:
    """Print a Markdown table of the cases whose names hold all the words on the command line."""
    if sys.argv[1:2] == ["--side"]:
        case = cases[int(sys.argv[2])]
        _measure(getattr(case, sys.argv[3]), case.is_repeated)
        return
    print("| Job | Seconds | Peak MB | Peer | Its seconds | Its peak MB | Speed-up |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for number, case in enumerate(cases):
        if not all(word in case.name for word in sys.argv[1:]):
            continue
        seconds, peak = _side(number, "ours")
        beside = "| | |"
        if case.peer:
            theirs, their_peak = _side(number, "peer")
            beside = f"{case.peer_name} | {theirs:.3g} | {their_peak:.0f} | {theirs / seconds:.1f}×"
        print(f"| {case.name} | {seconds:.3g} | {peak:.0f} | {beside} |", flush=True)


def _side(number: int, side: str) -> tuple[float, float]:
    command = [sys.executable, sys.argv[0], "--side", str(number), side]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds, peak = printed.split()[-2:]
    return float(seconds), float(peak)


def _measure(prepare: Prepare, is_repeated: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        job = prepare(Path(scratch))
        runs = [_once(job)]
        while is_repeated and _wants_another([seconds for seconds, _ in runs]):
            runs.append(_once(job))
    print(min(runs)[0], runs[-1][1])


def _wants_another(times: list[float]) -> bool:
    return times[-1] < SLOW and len(times) < (10 if min(times) < QUICK else 2)


def _once(job: Callable[[], object] | Sequence[object]) -> tuple[float, float]:
    """Seconds, and the peak resident megabytes of the process that did the work (Linux)."""
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak of the set-up
    start = time.perf_counter()
    if callable(job):
        job()
        return time.perf_counter() - start, _peak(Path("/proc/self/status").read_text())
    reading, writing = os.pipe()
    # The kernel's count for a child starts from its parent's peak, so the child reports its own.
    script = (
        "import atexit, os, runpy;"
        f"atexit.register(lambda: os.write({writing}, open('/proc/self/status', 'rb').read()));"
        "runpy.run_module('burnish', run_name='__main__')"
    )
    command = [sys.executable, "-c", script, *map(str, job)]
    subprocess.run(command, stdout=subprocess.DEVNULL, pass_fds=[writing], check=True)
    seconds = time.perf_counter() - start
    os.close(writing)
    with os.fdopen(reading) as status:
        return seconds, _peak(status.read())


def _peak(status: str) -> float:
    return int(status.split("VmHWM:")[1].split()[0]) / 1024
