"""Times to fit and to score. Times do not carry between machines, so the peers always run."""

from functools import partial
from statistics import geometric_mean

import numpy as np
from scipy.stats import gaussian_kde

from tests.benchmarks.density_peers import mixture_search
from tests.benchmarks.measure import fit_ours, median_seconds
from tests.benchmarks.protocol import jittered_folds, load_measurements

TABLES = ["wine_red", "wine_white", "parkinsons", "landsat", "magic"]
SPEED_UP_TARGET, SMALL_FIT_TARGET = 5, 1.0


def speed_up(title, ours, peer):
    our_seconds, peer_seconds = median_seconds(ours), median_seconds(peer)
    ratio = peer_seconds / our_seconds
    print(f"{title:18} ours {our_seconds:7.3f} s  peer {peer_seconds:7.3f} s  {ratio:5.1f}x", flush=True)
    return ratio


def run(options):
    generator, search = np.random.default_rng(0), mixture_search(n_jobs=-1)
    warm_up = generator.normal(size=(200, 3))  # Neither side is timed while its workers start.
    fit_ours(warm_up)
    search.fit(warm_up)

    fits, scores = [], []
    for table in options.tables:
        train, test = jittered_folds(load_measurements(options.data, table))[0]
        fits.append(speed_up(f"{table} fit", partial(fit_ours, train), partial(search.fit, train)))
        ours, kernel = fit_ours(train).score_samples, gaussian_kde(train.T).logpdf
        scores.append(speed_up(f"{table} score", partial(ours, test), partial(kernel, test.T)))
    small_fit = median_seconds(partial(fit_ours, generator.gamma(2, size=(200, 5)) @ generator.normal(size=(5, 5))))

    fit, score = geometric_mean(fits), geometric_mean(scores)
    print(f"A simulated 200 x 5 table fits in {small_fit:.3f} s (target {SMALL_FIT_TARGET} s)")
    print(f"Speed-up: fit {fit:.1f}x the mixture search, score {score:.1f}x SciPy's kernel (target {SPEED_UP_TARGET}x)")
    return min(fit, score) >= SPEED_UP_TARGET and small_fit < SMALL_FIT_TARGET
