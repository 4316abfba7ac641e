"""Rows answered a second by `burnish serve`, with the demo's model."""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import polars as pl

import burnish

EXAMPLES = Path(__file__).parents[1] / "examples"
ROUND_SECONDS = 5
# Callers, rows in a request, and the address. The first is repeated, to show that memory is steady.
ROUNDS = [
    *[(32, 1, "/predict")] * 3,
    (32, 1, "/predict?reasons=3"),
    (1, 1, "/predict"),
    (1, 10_000, "/predict"),
]


async def call_until(port: int, path: str, bodies: list[bytes], end: float) -> int:
    """One caller on one connection. Bare sockets, since it shares the cores with the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    answered = 0
    while time.perf_counter() < end:
        body = bodies[answered % len(bodies)]
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode() + body)
        reply = await reader.readuntil(b"\r\n\r\n")
        assert reply.startswith(b"HTTP/1.1 200"), reply
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", reply)[1]))
        answered += 1
    writer.close()
    return answered


async def one_round(port: int, path: str, bodies: list[bytes], n_callers: int) -> float:
    """Requests answered a second."""
    start = time.perf_counter()
    callers = (
        call_until(port, path, bodies[n % len(bodies) :] + bodies, start + ROUND_SECONDS)
        for n in range(n_callers)
    )
    return sum(await asyncio.gather(*callers)) / (time.perf_counter() - start)


def bodies_of(rows: pl.DataFrame, n_rows: int) -> list[bytes]:
    """A request's body for each of the rows, which goes on with those after it."""
    records = rows.to_dicts()
    runs = (islice(cycle(records), first, first + n_rows) for first in range(len(records)))
    return [json.dumps(list(run)).encode() for run in runs]


def main() -> None:
    if not all(word in "serve" for word in sys.argv[1:]):
        return
    rows = pl.read_csv(EXAMPLES / "new_flats.csv", infer_schema=False)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.burnish")
        burnish.fit(EXAMPLES / "flats.xlsx", "Price", time=15).save(path)
        command = [sys.executable, "-m", "burnish", "serve", path, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(re.search(r":(\d+)", server.stdout.readline())[1])
                print("| Address | Callers | Rows a request | Rows a second | Server's MB |")
                print("|---|--:|--:|--:|--:|")
                for n_callers, n_rows, address in ROUNDS:
                    requests = one_round(port, address, bodies_of(rows, n_rows), n_callers)
                    rate = n_rows * asyncio.run(requests)
                    status = Path(f"/proc/{server.pid}/status").read_text()
                    megabytes = int(status.split("VmRSS:")[1].split()[0]) / 1024
                    facts = f"`{address}` | {n_callers} | {n_rows:,}"
                    print(f"| {facts} | {rate:,.0f} | {megabytes:.0f} |", flush=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
