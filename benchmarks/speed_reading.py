"""Time reading large files, and a whole command on one, beside pandas and scikit-learn."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from speed_small import cpu_time, generated, medians
from threadpoolctl import threadpool_limits

from svmopt._data import read_data

# On Linux, the process's own peak. Its `ru_maxrss` would start from that of this larger one.
PEAK = "print(*(line for line in open('/proc/self/status') if 'VmHWM' in line))"
COMMAND = "from svmopt._cli import main\ntry: main()\nfinally: " + PEAK


def python(code: str, *arguments: object) -> str:
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def main() -> None:
    X, y = generated(200_000, 50)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        table, gaps, pairs = (Path(folder, name) for name in ("table.csv", "gaps.csv", "pairs"))
        np.savetxt(table, np.column_stack([X, y]), "%.6g", ",")
        gaps.write_text(table.read_text().replace(",0\n", ",0\n" + ",0" * 50 + "\n", 1))
        dump_svmlight_file(X[:40_000].round(6), y[:40_000], str(pairs), zero_based=False)
        solve = partial(python, COMMAND, "solve", "c-svm", table)
        cases = {
            "Table": (partial(read_data, table), partial(pd.read_csv, table)),
            "Table with a gap": (
                partial(read_data, gaps, drop_missing=True),
                partial(pd.read_csv, gaps),
            ),
            "LIBSVM": (partial(read_data, pairs), partial(load_svmlight_file, pairs)),
            "Command": (solve, partial(python, f"import pandas; pandas.read_csv({str(table)!r})")),
        }
        print("| Case | svmopt, CPU s | Peer, CPU s | Ours over theirs |\n|---|--:|--:|--:|")
        for name, runs in cases.items():
            ours, theirs = medians(list(runs), 0, cpu_time)
            print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.1f} |", flush=True)
        print(f"\nThe command's peak is {int(solve().split()[-2]) / 1000:.0f} MB.")


if __name__ == "__main__":
    main()
