"""Measure bayesdensity, on its default settings, beside its peers. The exit status is 1 if a target is missed."""

import argparse
import importlib
import pkgutil
import sys
import warnings
from pathlib import Path

from tests.benchmarks import tasks


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("task", choices=[module.name for module in pkgutil.iter_modules(tasks.__path__)])
    parser.add_argument("--data", type=Path, default="data", metavar="FOLDER", help="holds the tables, as CSV files")
    parser.add_argument("--only", metavar="NAME,NAME", help="these tables, in place of the task's own")
    parser.add_argument("--peers", action="store_true", help="run the peers, in place of using their recorded figures")
    options = parser.parse_args(arguments)
    task = importlib.import_module(f"{tasks.__name__}.{options.task}")
    options.tables = options.only.split(",") if options.only else task.TABLES
    with warnings.catch_warnings(action="ignore"):  # The peers' searches warn of every candidate that stops early.
        return 0 if task.run(options) else 1


if __name__ == "__main__":
    sys.exit(main())
