"""What gaps cost in scoring, and how long imputing takes. Times are CPU times, on one thread."""

from time import process_time

import numpy as np

from bayesdensity import BayesDensity
from bayesdensity.density.mixture import Mixture
from bayesdensity.parallel import one_blas_thread

TABLES = []
FITTED_ROWS, ROWS, WIDTHS, SHARE_MISSING, COST_TARGET = 2000, 1000, (10, 20, 40, 60), 0.3, 20


def curved_table(rows, columns, rng):
    """Noisy smooth functions of four hidden numbers, which take many components to fit."""
    hidden = rng.normal(size=(rows, 4))
    return np.sin(hidden @ rng.normal(size=(4, columns)) / 1.5) + 0.1 * rng.normal(size=(rows, columns))


def seconds(function, rows, repeats=3):
    times = []
    for _ in range(repeats):
        started = process_time()
        function(rows)
        times.append(process_time() - started)
    return min(times)


@one_blas_thread()  # Idle BLAS threads spin, which would count as processor time.
def run(options):
    rng, ratios = np.random.default_rng(0), []
    for columns in WIDTHS:
        fitted, rows = np.split(curved_table(FITTED_ROWS + ROWS, columns, rng), [FITTED_ROWS])
        holed = np.where(rng.random(rows.shape) < SHARE_MISSING, np.nan, rows)
        model = BayesDensity(n_jobs=1).fit(fitted)
        kernels = Mixture(np.full((1, FITTED_ROWS), -np.log(FITTED_ROWS)), fitted[None], np.cov(fitted.T)[None] / 4, 9)
        line = f"{columns} columns"
        for name, score in [("model", model.score_samples), ("one a row", kernels.log_density)]:
            complete, gaps = seconds(score, rows), seconds(score, holed)
            ratios.append(gaps / complete)
            line += f"  {name} {1e3 * complete:5.1f} ms, with gaps {1e3 * gaps:4.0f} ms ({ratios[-1]:4.1f}x)"
        print(f"{line}  impute {seconds(model.impute, holed, repeats=1):.2f} s", flush=True)
    print(f"Greatest cost of gaps: {max(ratios):.1f}x (target {COST_TARGET}x)")
    return max(ratios) <= COST_TARGET
