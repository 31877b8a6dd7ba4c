"""What each plot draws, read back from its artists."""

import io
from types import SimpleNamespace
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path
from scipy import stats

import bayesdensity as bd
from bayesdensity import plots

NAMES = ["$a_$ <b>", "_вес", r"x\$y$"]
KINDS = ["$k^$", "_low"]
COVARIANCE = np.array([[1, 0.7, 0], [0.7, 1, -0.4], [0, -0.4, 2]])


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def fits():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.multivariate_normal([0, 5, -3], COVARIANCE, 300), columns=NAMES)
    labels = np.array(KINDS)[1 * (table[NAMES[0]] + 0.3 * rng.normal(size=300) < 0)]
    mixed = table.assign(kind=labels, paid=rng.exponential(size=300), visits=rng.poisson(3, 300))
    mixed.iloc[::10, 1] = np.nan
    return SimpleNamespace(
        table=table,
        labels=labels,
        mixed=mixed,
        density=bd.BayesDensity(bounds={"paid": (0, None)}).fit(mixed),
        graphical=bd.GraphicalCovariance().fit(table),
        series=bd.HermiteDensity().fit(table),
        family=bd.LogHermiteDensity(rank=2).fit(table),
        classifier=bd.BayesClassifier().fit(table, labels),
    )


def written(ax):
    """The pieces of text in the rendered picture. A formula would be split into letters."""
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture := io.BytesIO(), format="svg")
    return {element.text for element in ElementTree.fromstring(picture.getvalue()).findall(".//{*}text")}


def inside(outline, points):
    return sum(Path(ring).contains_points(points) for ring in outline.to_polygons()) % 2 == 1


CALLS = {
    "corner": (lambda f, ax: plots.corner(f.density, f.mixed, ax=ax)[0, 0], NAMES + KINDS),
    "density_contours": (lambda f, ax: plots.density_contours(f.density, f.mixed, [0, 3], ax=ax), NAMES[:1] + KINDS),
    "column_density": (lambda f, ax: plots.column_density(f.density, "kind", f.mixed, ax=ax), KINDS),
    "hermite_coefficients": (lambda f, ax: plots.hermite_coefficients(f.family, ax), ["rank"]),
    "covariance_ellipses": (lambda f, ax: plots.covariance_ellipses({"_$x$": f.graphical}, ax=ax), ["_$x$", NAMES[0]]),
    "scree": (lambda f, ax: plots.scree(dict.fromkeys(KINDS, COVARIANCE), ax), KINDS),
    "graph": (lambda f, ax: plots.graph(f.graphical, ax), NAMES),
    "precision_heatmap": (lambda f, ax: plots.precision_heatmap(f.graphical, ax), NAMES),
    "edge_heatmap": (lambda f, ax: plots.edge_heatmap(np.zeros((3, 3)), NAMES, ax), NAMES),
    "forecast_fan": (lambda f, ax: plots.forecast_fan(f.graphical, [0, np.nan, np.nan], ax=ax), NAMES),
    "class_regions": (lambda f, ax: plots.class_regions(f.classifier, f.table, f.labels, ax=ax), NAMES[:2] + KINDS),
    "reliability": (
        lambda f, ax: plots.reliability(f.classifier, f.table, f.labels, ax),
        ["stated probability of _low"],
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", plots.__all__)
def test_names_stay_text_and_nothing_else_is_touched(name, fits, ax):
    (call, expected), settings, figures, table = CALLS[name], dict(mpl.rcParams), plt.get_fignums(), fits.mixed.copy()
    assert call(fits, ax) in [ax, *ax.child_axes]
    assert dict(mpl.rcParams) == settings and plt.get_fignums() == figures and table.equals(fits.mixed)
    assert set(expected) <= written(ax)


@pytest.mark.parametrize("kind", ["density", "graphical", "series", "family"])
def test_contours_hold_their_masses(kind, fits, ax):
    model, masses = getattr(fits, kind), np.array([0.9, 0.5])
    plots.density_contours(model, columns=[NAMES[1], NAMES[0]], masses=masses, ax=ax)
    draws = model.sample(4000, random_state=1)[[NAMES[1], NAMES[0]]].to_numpy()
    held = [inside(outline, draws).mean() for outline in ax.collections[1].get_paths()]
    assert (np.abs(held - masses) < 4 * np.sqrt(masses * (1 - masses) * (1 / 4000 + 1 / 2000))).all()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["50%", "90%"]


def test_a_whole_table_with_gaps_goes_over_a_conditional(fits, ax):
    plots.density_contours(fits.density.condition({"kind": "_low"}), pl.from_pandas(fits.mixed), NAMES[:2], ax=ax)
    assert np.array_equal(ax.lines[0].get_xydata(), fits.mixed[NAMES[:2]].dropna())


def test_whole_number_labels_are_not_taken_for_positions(fits, ax):
    table = fits.table.set_axis([2, 0, 1], axis=1)
    x, heights = plots.column_density(bd.BayesDensity().fit(table), 0, table, ax=ax).lines[0].get_data()
    assert abs(x[heights.argmax()] - 5) < 1 and ax.get_xlabel() == "0"


def test_a_column_has_the_models_curve_and_band_within_its_bounds(fits, ax):
    x, heights = plots.column_density(fits.density, "paid", fits.mixed, 0.8, ax).lines[0].get_data()
    marginal = fits.density.marginal("paid")
    assert x[0] == ax.get_xlim()[0] == 0 and np.allclose(heights, np.exp(marginal.score_samples(x[:, None])))
    band = ax.collections[0].get_paths()[0].vertices
    assert np.allclose(np.unique(band[band[:, 0] == x[50], 1]), np.exp(marginal.credible_band([[x[50]]], 0.8)).ravel())


def test_whole_numbers_get_whole_bins(fits, ax):
    heights, edges, _ = plots.column_density(fits.density, "visits", fits.mixed, ax=ax).patches[0].get_data()
    assert np.allclose(heights, [(fits.mixed.visits == k).mean() for k in edges[:-1] + 0.5])


def test_categories_get_probabilities(fits, ax):
    chances = plots.column_density(fits.density, "kind", ax=ax).lines[0].get_ydata()
    assert np.allclose(chances, [(fits.labels == kind).mean() for kind in KINDS], atol=0.03)


def test_the_raw_series_shows_its_negative_part(ax):
    model = bd.HermiteDensity(precisions=0).fit(np.random.default_rng(0).exponential(size=(500, 1)))
    x, raw = plots.column_density(model, 0, ax=ax).lines[1].get_data()
    assert np.allclose(raw, model.raw_density(x[:, None])) and ax.get_ylim()[0] < raw.min() < 0


def test_corner_panels_line_up(fits):
    grid = plots.corner(fits.density, fits.mixed, ["paid", NAMES[0], NAMES[2]], Figure().subplots(3, 3))
    assert np.array_equal(grid[2, 0].lines[0].get_xydata(), fits.mixed[["paid", NAMES[2]]])
    assert grid[1, 1].get_xlim() == grid[2, 1].get_xlim() == grid[1, 0].get_ylim() and not grid[0, 1].axison


def test_a_wide_corner_says_what_it_leaves_out(fits, ax):
    grid = plots.corner(fits.density, ax=ax)
    assert grid.shape == (5, 5) and "first 5 of 6" in grid[0, -1].get_legend().get_title().get_text()


def test_coefficients_stand_over_their_ranks(fits, ax):
    shrunk, raw, _ = plots.hermite_coefficients(fits.series, ax).lines
    assert np.array_equal(np.rint(shrunk.get_xdata()), fits.series.multi_indices_[1:].sum(axis=1))
    assert np.array_equal(shrunk.get_ydata(), fits.series.coefficients_[1:])
    assert np.array_equal(raw.get_ydata(), fits.series.means_[1:])


def test_an_ellipse_is_the_normal_region_around_the_rows(fits, ax):
    edge = plots.covariance_ellipses(COVARIANCE, [2, 1], fits.table, ax).lines[0].get_xydata()
    edge = edge - fits.table.mean().to_numpy()[[2, 1]]
    distances = (edge @ np.linalg.inv(COVARIANCE[np.ix_([2, 1], [2, 1])]) * edge).sum(axis=1)
    assert np.allclose(distances, stats.chi2.ppf(0.95, 2)) and NAMES[1] == ax.get_ylabel()


def test_a_stack_gives_an_ellipse_each(ax):
    plots.covariance_ellipses(stats.wishart(9, COVARIANCE).rvs(7, random_state=0), ax=ax)
    assert len(ax.collections[0].get_paths()) == 7


def test_scree_leaves_out_zeros_but_not_small_units(fits, ax):
    singular, tiny = plots.scree({"few": fits.table[:3].cov(), "units": np.diag([1e-9, 1e9, 1])}, ax).lines
    assert np.isnan(singular.get_ydata()).tolist() == [False, False, True]
    assert np.allclose(tiny.get_ydata(), [1e9, 1, 1e-9], atol=0)


@pytest.mark.parametrize("cliques", [[[0]], [[0], [1]], [[0, 1]], [[0, 1, 2], [2, 3], [4]], [range(9)]])
def test_a_graph_has_its_edges_and_cliques(cliques, ax):
    shape = bd.DecomposableGraph.from_cliques(cliques)
    places = plots.graph(shape, ax).lines[0].get_xydata()
    assert len(np.unique(places.round(2), axis=0)) == shape.p
    assert np.allclose(np.reshape(ax.collections[0].get_segments(), (-1, 2, 2)), places[shape.edges])
    for patch, clique in zip(ax.patches, shape.cliques, strict=True):
        assert Path(patch.get_xy()).contains_points(places[list(clique)]).all()


def test_edges_show_partial_correlations(fits, ax):
    edges = plots.graph(fits.graphical, ax).collections[0]
    strengths = fits.graphical.best_.partial_correlation_[tuple(fits.graphical.graph_.edges.T)]
    is_blue = edges.get_colors()[:, 2] > edges.get_colors()[:, 0]
    assert np.array_equal(is_blue, strengths > 0) and np.argmax(edges.get_linewidth()) == np.abs(strengths).argmax()


def test_heat_maps_hold_the_matrix_and_thin_their_ticks(fits, ax):
    shown = plots.precision_heatmap(fits.graphical, ax).images[0]
    assert np.allclose(shown.get_array().filled(1), fits.graphical.partial_correlation_) and shown.norm(0) == 0.5
    ax.clear()
    chances = bd.DecomposableGraph.band(200, 3).adjacency * 0.4
    shown = plots.edge_heatmap(chances, [f"day {j}" for j in range(200)], ax).images[0]
    assert np.array_equal(shown.get_array().filled(0), chances) and shown.get_clim() == (0, 1)
    assert [text.get_text() for text in ax.get_yticklabels()] == [f"day {j}" for j in range(0, 200, 7)]


@pytest.mark.parametrize("form", [list, np.array, lambda row: {NAMES[0]: row[0]}, lambda row: pd.Series(row, NAMES)])
def test_the_fan_is_the_predictive_interval(form, fits, ax):
    row = [1.0, np.nan, np.nan]
    known, forecast, truth = plots.forecast_fan(fits.graphical, form(row), fits.table[:1], ax).lines
    assert np.array_equal(known.get_ydata(), row, equal_nan=True)
    assert np.allclose(forecast.get_ydata(), fits.graphical.impute([row])[0])
    assert np.array_equal(truth.get_ydata()[1:], fits.table.iloc[0, 1:])
    for band, level in zip(ax.collections, (0.5, 0.8, 0.95), strict=True):
        x, y = band.get_paths()[0].vertices.T
        assert np.allclose(np.unique(y[x == 2]), np.array(fits.graphical.predict_interval([row], level))[:, 0, 2])


def test_a_category_informs_the_fan(fits, ax):
    forecast = plots.forecast_fan(fits.density, {"kind": "_low"}, ax=ax).lines[1].get_ydata()
    assert len(forecast) == 5 and forecast[0] < -0.3


@pytest.mark.parametrize("is_thesis", [False, True])
def test_regions_have_the_colour_of_their_rows(is_thesis, fits, ax):
    classifier = bd.DensityClassifier().fit(fits.table, fits.labels) if is_thesis else fits.classifier
    tints = plots.class_regions(classifier, fits.table, fits.labels, ax=ax).images[0].get_array()
    for marks, kind, side in zip(ax.lines, KINDS, (75, 25), strict=False):
        assert np.array_equal(marks.get_xydata(), fits.table[fits.labels == kind][NAMES[:2]])
        assert mpl.colors.to_hex(tints[50, side, :3].tolist()) == marks.get_color()


def test_regions_need_no_rows(fits, ax):
    low, high = plots.class_regions(fits.classifier, ax=ax).get_ylim()
    assert 0 < low < 3 and 7 < high < 10


def test_reliability_counts_what_came_true(ax):
    stated = np.repeat([0.25, 1.0], [4, 6])
    classifier = SimpleNamespace(classes_=np.array(["no", "yes"]), predict_proba=lambda p: np.c_[1 - p, p])
    plots.reliability(classifier, stated, ["yes"] + ["no"] * 6 + ["yes"] * 3, ax)
    assert np.allclose(ax.lines[0].get_xydata(), [[0.25, 0.25], [1, 0.5]])
    assert np.allclose(ax.collections[0].get_segments()[1][:, 1], stats.binomtest(3, 6).proportion_ci(0.9))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f, ax: plots.density_contours(f.density, columns=[0], ax=ax), "two columns"),
        (lambda f, ax: plots.density_contours(f.density, masses=[50], ax=ax), "between 0 and 1"),
        (lambda f, ax: plots.column_density(f.density, "age", ax=ax), "no column"),
        (lambda f, ax: plots.corner(bd.BayesDensity(), ax=ax), "not fitted"),
        (lambda f, ax: plots.scree(f.table, ax), "symmetric"),
        (lambda f, ax: plots.edge_heatmap(COVARIANCE, ax=ax), "from 0 to 1"),
        (lambda f, ax: plots.forecast_fan(f.graphical, [1, 2, 3], ax=ax), "Put NaN"),
        (lambda f, ax: plots.reliability(f.classifier, f.table, [0] * 300, ax), "among the classes"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(call, message, fits, ax):
    with pytest.raises(ValueError, match=message):
        call(fits, ax)
