"""Every public call at four sizes, as Markdown tables. Times are CPU times, on one thread. It reports only."""

import math
import tracemalloc
from functools import partial
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from bayesdensity.density.mixture import Mixture
from bayesdensity.density.quadratic import algebra_for
from bayesdensity.hermite import products
from tests.benchmarks.public_calls import USUAL_SHAPES, Table

FAMILIES = {family.__name__: family for family in USUAL_SHAPES}
TABLES = [*FAMILIES, "loops"]


def seconds(job):
    """The least of up to five runs. After the second, none is begun past 30 ms in all."""
    times = []
    while len(times) < 2 or (len(times) < 5 and sum(times) < 0.03):
        started = process_time()
        job()
        times.append(process_time() - started)
    return min(times)


def milliseconds(job):
    return f"{float(f'{1e3 * seconds(job):.2g}'):,g}"


def peak_megabytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def cells(family, shape):
    """By call and peer, the figures at one size. Tracing slows Python, so memory has a run of its own."""
    arrays, frames = (family(Table(*shape, as_frame)) for as_frame in (False, True))
    for (call, job, *peer), (_, frame_job, *frame_peer) in zip(arrays, frames, strict=True):
        try:
            text = f"{milliseconds(job)} / {milliseconds(frame_job)}"
        except ValueError as error:
            print(f"<!-- {call} at {shape}: {error} -->")
            yield (call, ""), "refused"
            continue
        if peer:
            frame_peer[1]()  # Later calls need it fitted.
            text += f" / {milliseconds(peer[1])}"
        yield (call, peer[0] if peer else ""), f"{text} ({math.ceil(peak_megabytes(job))})"


def print_table(title, head, rows):
    lines = ["| " + " | ".join(row) + " |" for row in [head, ["---"] * len(head), *rows]]
    print(f"### {title}\n", *lines, "", sep="\n", flush=True)


def report_family(family):
    rows, columns = USUAL_SHAPES[family]
    shapes = [(40, 3), (rows, columns), (10 * rows, columns), (rows, 10 * columns)]
    for _, job, *peer in family(Table(*shapes[0], as_frame=True)):  # Imports and caches are not the calls' cost.
        job()
        if peer:
            peer[1]()
    measured = [list(cells(family, shape)) for shape in shapes]
    lines = [[*figures[0][0], *(text for _, text in figures)] for figures in zip(*measured, strict=True)]
    print_table(family.__name__, ["Call", "Peer", *(f"{n:,} x {p}" for n, p in shapes)], lines)


def inner_loops(rng):
    """Each loop, its job, and the floating-point operations in its matrix products."""
    for d in (10, 40):
        algebra, count, n = algebra_for(d), 256, 1024
        lifted, weights = algebra.lift(rng.normal(size=(d + 1, n))), rng.random((count, n))
        prepared, operations = algebra.prepare(rng.normal(size=(count, d, d + 1))), 2 * count * lifted.size
        yield f"Squared lengths, {d} columns", partial(algebra.lengths, prepared, lifted), operations
        yield f"Weighted moments, {d} columns", partial(algebra.sums, weights, lifted), operations
        shapes = np.tile(np.eye(d), (count, 1, 1))
        mixture = Mixture(np.full((count, 1), -np.log(count)), rng.normal(size=(count, 1, d)), shapes, 8)
        yield f"Mixture scoring, {d} columns", partial(mixture.log_density, rng.normal(size=(n, d))), operations
    for d in (6, 20):
        u, coefficients = rng.normal(size=(4096, d)), rng.normal(size=math.comb(d + 4, 4))
        operations = 2 * len(u) * math.prod(products._halves(d, 4).shape)
        yield f"Hermite means, {d} columns", partial(products.product_means, u, 4), 2 * operations
        yield f"Hermite series, {d} columns", partial(products.product_series, u, 4, coefficients), operations


def report_loops():
    rng = np.random.default_rng(0)
    square = rng.normal(size=(1000, 1000))
    loops = [("Product of two 1,000 x 1,000 matrices", lambda: square @ square, 2e9), *inner_loops(rng)]
    rates = np.array([operations / min(seconds(job) for _ in range(3)) for _, job, operations in loops]) / 1e9
    lines = [[name, f"{rate:.0f}", f"{rate / rates[0]:.0%}"] for (name, *_), rate in zip(loops, rates, strict=True)]
    print_table("loops", ["Loop", "GFLOP/s", "Share"], lines)


def run(options):
    if unknown := set(options.tables) - set(TABLES):
        raise SystemExit(f"There is no family {sorted(unknown)}. Choose from {', '.join(TABLES)}.")
    with threadpool_limits(1):
        for name in options.tables:
            report_loops() if name == "loops" else report_family(FAMILIES[name])
    print(f"CPU time in all: {process_time():.0f} s")
    return True
