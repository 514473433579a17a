"""The table of docs/benchmarks.md: `annor evaluate tags` on Corel5K, beside the published figures.

python -m benchmarks.methods corel5k [METHODS]
"""

import json
import subprocess
import sys
from pathlib import Path

from tests.support import ANNOR

MEASURES = {"precision": "P", "recall": "R", "f1": "F1", "n_plus": "N+", "sample_f": "MF-s", "sample_map": "MAP-s"}
# F1 on Corel5K. DISA's paper used other photos, and the modified CMRM's gives no figure.
PUBLISHED = {
    "annor-l": 22.3,
    "annor-g": 25.0,
    "annor-lg": 34.1,
    "jec": 29.3,
}


def main(data: str, methods: str = "all") -> None:
    sets = ["--train", Path(data, "train"), "--test", Path(data, "test"), "--vocabulary", Path(data, "vocabulary.txt")]
    command = [*ANNOR, "evaluate", "tags", *sets, "--method", methods, "--json"]
    print(f"| Method | Published F1 | {' | '.join(MEASURES.values())} | ms |\n{'|---' * (len(MEASURES) + 3)}|")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as evaluation:
        for line in evaluation.stdout:
            print(row(json.loads(line)), flush=True)
    sys.exit(evaluation.returncode)


def row(found: dict) -> str:
    published = PUBLISHED.get(found["method"].removesuffix("-paper"), "")
    cells = [
        f"`{found['method']}`",
        published,
        *(round(found[key], 1) for key in MEASURES),
        round(found["milliseconds"]),
    ]
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    main(*sys.argv[1:])
