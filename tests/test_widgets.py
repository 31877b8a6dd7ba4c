"""Every widget answers every control, and takes data as people have it."""

import base64
import io

import ipywidgets as widgets
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

import bayesdensity as bd
from bayesdensity.widgets.picture import LivePicture
from tests.benchmarks.tasks.widgets import moves

PRICE, SIZE = r"$\price$ <b>", "μέγεθος"


def picture_of(widget):
    return bytes(widget.image.value)


def require_every_control_to_answer(widget):
    assert picture_of(widget).startswith(b"\x89PNG") and not widget.message.value
    for name, control in widget.controls.items():
        if control.disabled:
            continue
        start, before, answered = control.value, picture_of(widget), False
        for value in reversed(moves(control, 3)):
            control.value = value
            if answered := picture_of(widget) != before or widget.message.value:
                break
        control.value = start
        assert answered and not widget.busy.value, name


@pytest.mark.parametrize("name", bd.widgets.__all__)
def test_every_control_changes_the_picture_or_shows_a_message(name):
    widget = getattr(bd.widgets, name)()
    assert base64.b64decode(widget._repr_mimebundle_()["image/png"]) == picture_of(widget)
    require_every_control_to_answer(widget)


def draw_contour(figure, top, label):
    ax = figure.axes[0] if figure.axes else figure.add_subplot()
    ax.set(xlim=(0, 1), ylim=(0, top), xlabel=label)
    ax.clabel(ax.contour([0.2, 0.8], [0.2, 0.8], [[0, 1], [1, top]]))


def test_kept_axes_give_the_pixels_of_a_new_figure():
    controls = {"top": widgets.IntSlider(2), "label": widgets.Text("a")}
    kept, new = LivePicture(draw_contour, controls, setup=Figure.add_subplot), LivePicture(draw_contour, controls)
    for name, value in [("top", 5), ("label", "b"), ("top", 2)]:
        controls[name].value = value
        np.testing.assert_array_equal(*(Image.open(io.BytesIO(picture_of(each))) for each in (kept, new)))


def test_the_busy_mark_lasts_as_long_as_the_work_even_if_it_fails():
    widget = LivePicture(lambda figure, x: 1 / x, {"x": widgets.IntSlider(1)})
    marks = []
    widget.busy.observe(lambda change: marks.append(change.new), "value")
    with pytest.raises(ZeroDivisionError):
        widget.controls["x"].value = 0
    assert "Working" in marks[0] and marks[1:] == [""]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    kind = rng.integers(2, size=120)
    numbers = rng.normal(size=(120, 2)) + 6 * kind[:, None]
    numbers[rng.random((120, 2)) < 0.1] = np.nan
    frame = pd.DataFrame(numbers, columns=[PRICE, SIZE])
    return frame.assign(kind=np.array(["<i>", "$b$"])[kind], count=rng.poisson(3 + 5 * kind))


@pytest.fixture(scope="module")
def model(table):
    return bd.BayesDensity().fit(table)


def test_density_takes_gaps_categories_and_awkward_names(table, model):
    widget = bd.widgets.explore_density(table, model)
    assert "&lt;b&gt;" in widget.caption.value and "<b>" not in widget.caption.value
    assert f"{table.isna().any(axis=1).sum()} row(s)" in widget.caption.value
    first = picture_of(widget)
    require_every_control_to_answer(widget)
    widget.controls["across"].value = 2
    assert [tick.get_text() for tick in widget.figure.axes[0].get_xticklabels()] == [r"\$b\$", "<i>"]
    widget.controls["across"].value = 0
    assert picture_of(widget) == first


def test_holding_a_category_moves_the_region_to_its_rows(model):
    widget = bd.widgets.explore_density(model=model)
    for label, centre in [("<i>", 0), ("$b$", 6)]:
        widget.controls["given_2"].label = label
        outline = widget.figure.axes[0].collections[-1].get_paths()[0].vertices
        np.testing.assert_allclose(outline.mean(axis=0), centre, atol=0.7)


def test_a_planted_anomaly_is_ringed(table, model):
    rows = table.iloc[:100].copy()
    rows.loc[7, [PRICE, SIZE]] = -2.0, 8.0
    widget = bd.widgets.explore_density(rows, model)
    widget.controls["alarms"].value = 1
    assert widget.figure.axes[0].lines[-1].get_xydata().tolist() == [[-2, 8]]


def test_density_takes_a_frame_whose_labels_are_other_positions():
    frame = pd.DataFrame(np.random.default_rng(0).normal([0, 50, 100], size=(60, 3)), columns=[2, 0, 1])
    widget = bd.widgets.explore_density(frame)
    widget.controls["given_2"].index = 9
    outline = widget.figure.axes[0].collections[-1].get_paths()[0].vertices
    np.testing.assert_allclose(outline.mean(axis=0), [0, 50], atol=0.7)


def test_hermite_skips_gaps_in_any_kind_of_column(table):
    column = table[PRICE]
    require_every_control_to_answer(bd.widgets.explore_hermite(column))
    kinds = column.dropna().to_numpy(), column.tolist(), column.to_numpy()[:, None]
    assert len({picture_of(bd.widgets.explore_hermite(values)) for values in kinds}) == 1


@pytest.mark.parametrize("name", ["explore_wishart", "explore_shrinkage"])
def test_covariance_widgets_take_a_frame_or_a_fitted_model(name, table):
    estimator = bd.WishartCovariance().fit(table[[PRICE, SIZE, "count"]].dropna())
    frame = pd.DataFrame(np.asarray(estimator.covariance_), columns=[PRICE, SIZE, "count"])
    widget = getattr(bd.widgets, name)(frame)
    assert picture_of(widget) == picture_of(getattr(bd.widgets, name)(estimator))
    require_every_control_to_answer(widget)


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("explore_wishart", {"law": "inverse Wishart", "dof": 4}, "only for dof &gt; 5"),
        ("explore_shrinkage", {"correlation": -0.5}, "only above -0.333"),
    ],
)
def test_a_value_out_of_range_shows_a_message(name, settings, words):
    widget = getattr(bd.widgets, name)()
    for key, value in settings.items():
        widget.controls[key].value = value
    assert words in widget.message.value


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("explore_hermite", np.ones((9, 2)), "one column"),
        ("explore_hermite", [1] * 9, "not all the same"),
        ("explore_wishart", [[1.0]], "two columns"),
        ("explore_shrinkage", [[1, 2], [2, 1]], "positive definite"),
    ],
)
def test_unusable_data_is_refused_with_its_cause(name, data, words):
    with pytest.raises(ValueError, match=words):
        getattr(bd.widgets, name)(data)
