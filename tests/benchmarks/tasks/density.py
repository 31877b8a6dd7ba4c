"""Held-out log density, in nats a row above the best of nine peers."""

import numpy as np

from tests.benchmarks.density_peers import PEERS
from tests.benchmarks.measure import held_out_scores, lenient_mean, recorded_figures, report_gain
from tests.benchmarks.protocol import jittered_folds, load_measurements

TABLES = ["wine_red", "wine_white", "parkinsons", "vehicle", "sonar", "vowel", "sachs", "landsat", "magic", "marks"]
MEDIAN_TARGET, WORST_TARGET = 1.1, -0.1


def rerun_peers(folds, recorded):
    """A peer that cannot run here keeps its recorded figure, so that a missing program never flatters us."""
    figures = {}
    for name, peer in PEERS.items():
        try:
            figures[name] = np.mean([lenient_mean(peer(train, test)) for train, test in folds])
            print(f"  {name:32} {figures[name]:10.4f}", flush=True)
        except Exception as error:
            figures[name] = recorded.get(name)
            print(f"  {name:32} did not run ({type(error).__name__}); recorded: {figures[name]}", flush=True)
    return figures


def run(options):
    gains = []
    for table in options.tables:
        folds = jittered_folds(load_measurements(options.data, table))
        figures = recorded_figures("density", table)
        if options.peers:
            figures = rerun_peers(folds, figures)
        gains.append(report_gain(table, np.mean([fold.mean() for fold in held_out_scores(folds)]), figures))
    median, worst = np.median(gains), min(gains)
    print(f"Gain: median {median:+.2f} (target {MEDIAN_TARGET:+}), worst {worst:+.2f} (target {WORST_TARGET:+})")
    return median >= MEDIAN_TARGET and worst >= WORST_TARGET
