"""The shortcuts at the start and the end of the process lose nothing."""

import subprocess
import sys

CODE = """
import atexit, sys
from layergen.cli import process

quick_exit = process.QuickExit()
process.prepare()
import pydantic.plugin._loader
print("email" in sys.modules)
from importlib.metadata import entry_points, version
print(bool(version("click")) and "layergen" in entry_points(group="console_scripts").names)
atexit.register(print, "handler", end="")
quick_exit(3)
"""


def test_a_deferred_module_works_and_the_exit_keeps_status_handlers_and_output(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    done = subprocess.run([sys.executable, "-c", CODE], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, "False\nTrue\nhandler", "")


def test_the_deferred_module_is_an_attribute_of_its_package():
    # onnx reads its version in this way.
    code = "from layergen.cli import process; process.prepare()\n"
    code += "import importlib.metadata; print(importlib.metadata.distribution('click').name)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("click\n", "")
