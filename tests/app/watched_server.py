"""The command line, in a process that reports any use of the network and can be held up.

Opening `NAME.csv` to read it waits for as long as `NAME.csv.hold` is beside it.
"""

import sys
import time
from pathlib import Path

from burnish.cli.app import main

NETWORK_EVENTS = {"socket.connect", "socket.sendto", "socket.gethostbyname", "urllib.Request"}


def watch(event, arguments):
    is_lookup = event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1"
    if is_lookup or event in NETWORK_EVENTS:
        print("Network:", event, arguments, file=sys.stderr, flush=True)
    if event == "open" and str(arguments[0]).endswith(".csv"):
        while Path(f"{arguments[0]}.hold").exists():
            time.sleep(0.05)


if __name__ == "__main__":
    sys.addaudithook(watch)
    main()
