"""The time of `lsvee --help` against importing NumPy.

    python benchmarks/startup.py

Times are the least wall time of 20 turns. Exits 1 if the ratio is above 2.
"""

import subprocess
import sys
import time

COMMANDS = [["-m", "lsvee_checked", "--help"], ["-c", "import numpy"]]


def seconds(arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


ours, numpy = map(min, zip(*([seconds(command) for command in COMMANDS] for _ in range(20)), strict=True))
print(f"lsvee --help {ours:.3f} s, import numpy {numpy:.3f} s, ratio {ours / numpy:.2f}")
sys.exit(ours > 2 * numpy)
