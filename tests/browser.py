"""The widgets move in a real browser. `make browser` runs this; it needs Chromium on PATH."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import bayesdensity as bd
from bayesdensity.plots.style import RED

ROOT = Path(__file__).parent.parent
SCREENSHOTS = ROOT / "output" / "screenshots"
QUICK_START, GALLERY = "01_quick_start.ipynb", "10_gallery.ipynb"
PATIENCE = 120  # Seconds. Only a failure waits this long.
EXPLORERS = [name for name in bd.widgets.__all__ if name.startswith("explore_")]

WIDGETS = ".jp-OutputArea-output:has(img.widget-image)"
ERRORS = "[data-mime-type$='jupyter.stderr'], [data-mime-type$='jupyter.error'], .jupyter-widgets-error-widget"
LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # Or cells out of view are not drawn.
}
# The picture's own pixels: a screenshot would also change with a busy mark or a shift in the layout.
PIXELS = """image => {
    const canvas = document.createElement('canvas');
    [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
    if (!image.complete || !canvas.width) return null;
    canvas.getContext('2d').drawImage(image, 0, 0);
    return canvas.toDataURL();
}"""


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Install Chromium and put it on PATH (on Debian: apt install chromium)."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page(viewport={"width": 1366, "height": 1100})
        page.set_default_timeout(PATIENCE * 1000)
        yield page
        browser.close()


def wait_for(condition, failure, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, failure
        time.sleep(0.1)
    return result


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(folder, module, *options):
    """Run a Jupyter server on loopback, with a token and none of the user's settings, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token, log = secrets.token_hex(), folder / "server.log"
    private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(folder / name) for name in private} | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", module, "--no-browser", f"--port={port}", *options]
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        wait_for(lambda: server.poll() is not None or listening(port), "The server did not start.")
        assert server.poll() is None, log.read_text()
        yield f"http://127.0.0.1:{port}", token
    finally:
        server.terminate()  # It shuts its kernels down.
        try:
            server.wait(15)
        finally:
            server.kill()
            print(log.read_text())


def copy_without_outputs(name, folder):
    notebook = json.loads((ROOT / "nbs" / "tutorials" / name).read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    (folder / name).write_text(json.dumps(notebook))


def move_first_control(widget):
    control = widget.locator(".noUi-handle, select").first
    if control.evaluate("control => control.tagName") == "SELECT":
        control.select_option(
            index=control.evaluate("menu => menu.selectedIndex < menu.length - 1 ? menu.length - 1 : 0")
        )
    else:
        at_the_top = control.get_attribute("aria-valuenow") == control.get_attribute("aria-valuemax")
        control.press("ArrowLeft" if at_the_top else "ArrowRight")


def check_widget(widget, name):
    image = widget.locator("img.widget-image")
    before = wait_for(lambda: image.evaluate(PIXELS), f"{name} has no picture.", 30)
    widget.screenshot(path=SCREENSHOTS / f"{name}.png")
    move_first_control(widget)
    wait_for(lambda: image.evaluate(PIXELS) not in (None, before), f"The picture of {name} did not change.", 30)
    expect(widget.locator(f"span[style*='{RED}']")).to_have_count(0)  # The colour of a widget's refusals.


def check_widgets(page, name, at_least):
    widgets, errors = page.locator(WIDGETS), page.locator(ERRORS)
    wait_for(lambda: errors.count() or widgets.count() >= at_least, f"{name} has fewer than {at_least} widgets.")
    assert not errors.all_inner_texts()
    for number, widget in enumerate(widgets.all(), 1):
        check_widget(widget, f"{name}_{number}")
    assert not errors.all_inner_texts()


@pytest.mark.parametrize(("name", "at_least"), [(GALLERY, len(EXPLORERS)), (QUICK_START, 1)])
def test_every_widget_moves_in_jupyterlab(page, tmp_path, name, at_least):
    copy_without_outputs(name, tmp_path)
    for plugin, settings in LAB_SETTINGS.items():
        path = tmp_path / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    options = ["--ip=127.0.0.1", "--allow-root", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    with serving(tmp_path, "jupyterlab", *options) as (address, token):
        page.goto(f"{address}/lab/tree/{name}?token={token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        check_widgets(page, f"lab_{Path(name).stem}", at_least)


def test_every_widget_moves_in_the_app(page, tmp_path):
    copy_without_outputs(GALLERY, tmp_path)
    with serving(tmp_path, "voila", "--Voila.ip=127.0.0.1", "--Voila.auto_token=True", GALLERY) as (address, token):
        assert page.request.get(address, max_redirects=0).status != 200  # Not without the token.
        page.goto(f"{address}/?token={token}")
        check_widgets(page, "app", len(EXPLORERS))
