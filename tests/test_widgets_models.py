"""The classifier, graph, prior and forecast widgets show what the package computes."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bayesdensity as bd
from bayesdensity.widgets import explore_classifier, explore_forecast, explore_graph, explore_priors
from bayesdensity.widgets.forecast import simulated_days

NAMES = ["<b>dose</b>", r"$5 \frac $9", "体重"]


def texts(ax):
    return [text.get_text() for text in ax.texts]


@pytest.fixture(scope="module")
def patients():
    rng = np.random.default_rng(0)
    ill = np.arange(90) % 3 == 0
    table = pd.DataFrame(rng.normal(size=(90, 3)) + ill[:, None], columns=NAMES)
    table["ward"] = np.where(rng.random(90) < 0.3 + 0.4 * ill, "$a^$", "<b")
    table["visits"] = rng.poisson(3 + ill)
    table.iloc[5, 0] = np.nan
    labels = np.where(ill, "<ill> $_$", "well")
    return table, labels, bd.BayesClassifier().fit(table, labels)


def shows(widget, chances):
    return [text.split()[-1] for text in texts(widget.figure.axes[0])] == [f"{chance:.1%}" for chance in chances]


def test_classifier_follows_changes_and_withholding(patients):
    table, labels, model = patients
    original, widget = table.copy(), explore_classifier(table, labels, model)
    controls, row = widget.controls, table.iloc[[7]].copy()
    controls["case"].value = 7
    assert shows(widget, model.predict_proba(row)[0])
    controls["value"].index = 20
    row.iloc[0, 0] = controls["value"].value
    controls["column"].value = 1
    controls["withhold"].value = True
    row.iloc[0, 1] = np.nan
    controls["column"].value = 3
    controls["value"].index = 1 - controls["value"].index
    row.iloc[0, 3] = controls["value"].label
    assert shows(widget, model.predict_proba(row)[0]) and not shows(widget, model.predict_proba(table.iloc[[7]])[0])
    assert "&lt;b&gt;dose" in widget.caption.value and "<ill>" not in widget.caption.value
    widget.buttons["withhold all"].click()
    assert shows(widget, [1 / 3, 2 / 3])
    widget.buttons["restore"].click()
    assert shows(widget, model.predict_proba(table.iloc[[7]])[0])
    pd.testing.assert_frame_equal(table, original)


def test_classifier_curve_is_the_odds_along_the_measurement(patients):
    table, _, model = patients
    widget = explore_classifier(table, model=model)
    for j in (1, 2, 4):
        widget.controls["column"].value = j
        stops, odds = widget.figure.axes[1].lines[0].get_data()
        rows = table.iloc[[widget.controls["case"].value] * len(stops)].assign(**{table.columns[j]: stops})
        np.testing.assert_allclose(odds * np.log(10), model.log_odds(rows, *model.classes_), atol=1e-6)


def test_classifier_takes_a_gap_as_withheld(patients):
    table, labels, model = patients
    widget = explore_classifier(table, labels, model)
    widget.controls["case"].value = 5
    assert widget.controls["withhold"].value and shows(widget, model.predict_proba(table.iloc[[5]])[0])


def test_classifier_alone_simulates_its_cases(patients):
    widget = explore_classifier(model=patients[2])
    assert "Simulated case" in widget.caption.value and not widget.message.value


@pytest.mark.parametrize("kind", ["polars", "array"])
def test_classifier_fits_other_tables(patients, kind):
    table, labels, _ = patients
    rows = pl.from_pandas(table) if kind == "polars" else table.to_numpy()
    widget = explore_classifier(rows, labels)
    widget.controls["case"].value = 5
    assert shows(widget, widget.model.predict_proba(rows[5:6])[0])
    widget.buttons["withhold all"].click()
    assert shows(widget, [1 / 3, 2 / 3])


def test_graph_shows_the_cycle_then_the_order_evidence_and_precision():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)).cumsum(axis=1), columns=[*NAMES, "d"])
    widget = explore_graph(table)
    widget.controls["start"].value = "a ring"
    assert "no chord" in widget.caption.value and not widget.figure.axes[1].collections
    widget.controls["to 2"].value = True
    graph = bd.DecomposableGraph.from_edges(4, [(0, 1), (1, 2), (2, 3), (0, 3), (0, 2)])
    model = bd.GraphicalCovariance(graph).fit(table)
    assert f"{model.log_evidence_:,.1f}" in widget.caption.value and "{0, 1, 2} → {0, 2, 3}" in widget.caption.value
    cells = widget.figure.axes[1].collections[0].get_array()
    np.testing.assert_array_equal(~cells.mask, graph.adjacency)
    np.testing.assert_allclose(cells.compressed(), model.partial_correlation_[graph.adjacency])
    widget.controls["vertex"].value = 1
    assert [switch.value for switch in widget.switches] == [True, False, True, False]
    assert f"{model.log_evidence_:,.1f}" in widget.caption.value
    # A button's description is never read as HTML or mathematics, as a slider's would be.
    assert [switch.description for switch in widget.switches[:3]] == [f"{j}: {name}" for j, name in enumerate(NAMES)]


def test_priors_show_the_study():
    widget = explore_priors()
    with widget.together():
        for name, value in {"first": 30, "second": 5, "n": 50, "matrix": "precision"}.items():
            widget.controls[name].value = value
    graph, covariance, _ = bd.wishart.two_cliques_problem()
    expected = bd.wishart.simulate_risks(graph, covariance, 50, [30, 5], replicates=6)["IW_PG(δ, D)"]
    risks, scree = widget.figure.axes
    assert float(texts(risks)[0].split()[0]) == pytest.approx(expected.risks["stein", "precision"], rel=0.01)
    assert texts(risks)[3:] == ["too few rows"] * 3
    assert any(np.allclose(line.get_ydata(), expected.eigenvalues) for line in scree.lines)


def test_forecast_uses_the_chosen_graph_and_not_the_row_it_forecasts():
    days = simulated_days(40)
    widget = explore_forecast(pd.DataFrame(days, columns=[f"{NAMES[j % 3]}{j}" for j in range(24)]))
    for name, value in {"first": 2, "second": 4, "cut": 9, "known": 15, "row": 35}.items():
        widget.controls[name].value = value
    model = bd.GraphicalCovariance(bd.DecomposableGraph.differential_band(24, 2, 4, 9)).fit(days[:32])
    best = bd.GraphicalCovariance("band").fit(days[:32])
    forecast = model.impute([np.where(np.arange(24) < 15, days[35], np.nan)])[0, 15:]
    assert f"{model.log_evidence_ - best.log_evidence_:+,.1f}" in widget.caption.value
    assert f"missed by {np.abs(forecast - days[35, 15:]).mean():.3g}" in widget.caption.value
    lines = [line.get_ydata()[-9:] for line in widget.figure.axes[2].lines]
    assert any(len(line) == 9 and np.allclose(line, forecast) for line in lines)


@pytest.mark.parametrize(
    ("explore", "name", "wrong", "right", "words"),
    [(explore_priors, "second", 2, 4, "above 2"), (explore_forecast, "known", 24, 23, "nothing is left")],
)
def test_a_value_out_of_range_gives_a_message(explore, name, wrong, right, words):
    widget = explore()
    before = bytes(widget.image.value)
    widget.controls[name].value = wrong
    assert words in widget.message.value and widget.image.value == before
    widget.controls[name].value = right
    assert not widget.message.value and widget.image.value != before


@pytest.mark.parametrize("explore", [explore_classifier, explore_graph, explore_priors, explore_forecast])
def test_the_first_control_changes_the_picture(explore):
    widget = explore()
    control, before = next(iter(widget.controls.values())), bytes(widget.image.value)
    step = "index" if hasattr(control, "index") else "value"
    setattr(control, step, getattr(control, step) + 1)
    assert widget.image.value != before and not widget.message.value


@pytest.mark.parametrize("explore", [explore_graph, explore_forecast])
def test_the_smallest_table_and_a_constant_column_are_drawn(explore):
    widget = explore(np.column_stack([np.arange(5.0) ** 2, np.ones(5)]))
    assert widget.image.value and not widget.message.value


@pytest.mark.parametrize(
    ("explore", "columns", "words"),
    [(explore_graph, 31, "2 to 30"), (explore_forecast, 1, "2 to 500"), (explore_classifier, 2, "a label for each")],
)
def test_an_unsuitable_table_is_refused(explore, columns, words):
    with pytest.raises(ValueError, match=words):
        explore(np.random.default_rng(0).normal(size=(10, columns)))
