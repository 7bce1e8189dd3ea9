"""Runs the benchmarks that are named, or all of them."""

import importlib
import os
import sys

os.environ["JACK_NO_START_SERVER"] = "1"

ALL = [
    "voices",
    "startup",
    "control",
    "controllers",
    "bandmate",
    "live",
    "edits",
    "patches",
    "nodes",
]

for name in sys.argv[1:] or ALL:
    benchmark = importlib.import_module(f"bench.{name}")
    print(f"\n{benchmark.__doc__}")
    benchmark.main()
