"""The time from a move to the new picture's bytes, for every control of every widget on its default data."""

import time

import numpy as np

import bayesdensity as bd

TABLES = bd.widgets.__all__
TARGET_MS = 100


def moves(control, count):
    """Up to `count` other values of a control, spread over its range."""
    if hasattr(control, "options"):
        values = [option[1] if isinstance(option, tuple) else option for option in control.options]
    elif isinstance(control.value, bool):
        values = [False, True]
    else:
        values = np.linspace(control.min, control.max, count + 1)
        values = (control.base**values if hasattr(control, "base") else values).astype(type(control.value)).tolist()
    others = [value for value in dict.fromkeys(values) if value != control.value]
    return [others[i] for i in np.unique(np.linspace(0, len(others) - 1, count).astype(int))] if others else []


def milliseconds(picture, control):
    """The processor time of each move that drew a picture. A message alone would flatter the median."""
    start, times = control.value, []
    for value in moves(control, 5):
        began = time.process_time()
        control.value = value
        if not picture.message.value:
            times.append(1000 * (time.process_time() - began))
    control.value = start
    return times


def run(options):
    met = True
    for name in options.tables:
        picture = getattr(bd.widgets, name)()
        for key, control in picture.controls.items():
            if not control.disabled and (times := milliseconds(picture, control)):
                print(f"{name:20}{key:14}median {np.median(times):5.0f} ms, slowest {max(times):5.0f} ms")
                met &= np.median(times) <= TARGET_MS
    return met
