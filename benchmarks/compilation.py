"""What the first run after installing costs: a command with no compiled kernels, then with them.

Each run has an empty stage cache. The script fails if the second run compiles anything.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from translation import read_clocks


def time_command(command, kernels):
    with TemporaryDirectory() as cache:
        cache_variables = {"NAMT_CACHE": cache, "NAMT_KERNELS": str(kernels)}
        start = read_clocks()
        subprocess.run(command, env=os.environ | cache_variables, check=True, capture_output=True)
        seconds = read_clocks() - start
    return seconds, {file: file.stat().st_mtime_ns for file in kernels.rglob("*.nbc")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="namt's, such as: demo")
    command = [sys.executable, "-m", "namt_core", *parser.parse_args().arguments]
    with TemporaryDirectory() as kernels:
        first, compiled = time_command(command, Path(kernels))
        second, afterwards = time_command(command, Path(kernels))
    if afterwards != compiled:
        sys.exit("The second run compiled again.")
    seconds = {"first": first[0], "second": second[0]}
    seconds["compiling"], seconds["compiling_cpu"] = first - second
    print(json.dumps({"kernels": len(compiled)} | {k: round(s, 1) for k, s in seconds.items()}))


if __name__ == "__main__":
    main()
