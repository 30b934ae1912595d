"""How often the verdict is right where the answer is known.

    python -m benchmarks.calibration [--sets 100] [--seed 7000] [--only WORD] [--items N ...]

Each set gets a default job. Seeds below 7000 served to develop the verdict.
"""

import argparse

from benchmarks.harness import header, row
from testbed.calibration import CLOSE, CONTINUA, NOISE, PLANTED, trial


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--seed", type=int, default=7000)
    parser.add_argument("--only", default="")
    parser.add_argument("--items", type=int, nargs="+", help="In place of each family's own sizes.")
    options = parser.parse_args()
    for title, listed in {"noise": NOISE, "continua": CONTINUA, "planted": PLANTED, "equally far apart": CLOSE}.items():
        if not (chosen := [family for family in listed if options.only in f"{title}: {family.name}"]):
            continue
        header(f"{title}, in {options.sets} sets", "the true k", "none", "overlapping", "distinct")
        for family in chosen:
            trials = [trial(family, options.seed + index, options.items) for index in range(options.sets)]
            grades = [result.evidence for _, result in trials]
            right = sum(k == result.k for k, result in trials)
            row(family.name, right, *map(grades.count, ("none", "overlapping", "distinct")))
        print()


if __name__ == "__main__":
    main()
