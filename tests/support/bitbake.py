"""BitBake's own parser and data store, as the judge of what metadata means."""

import logging
import sys
import types
import warnings
from pathlib import Path

# The published package lacks hashserv, which only BitBake's server needs.
for stub in ("hashserv", "hashserv.client"):
    sys.modules.setdefault(stub, types.ModuleType(stub))

with warnings.catch_warnings():
    import bb
    import bb.data
    import bb.parse
    import bb.siggen

logging.getLogger("BitBake").setLevel(logging.CRITICAL + 1)
CLASSES = Path(__file__).with_name("stub-layer")


def new_data(*search_path, **variables):
    bb.parse.clear_cache()
    bb.parse.BBHandler.cached_statements.clear()
    bb.parse.BBHandler.__inpython__ = False
    data = bb.data.init()
    defaults = {
        "BBPATH": ":".join(map(str, (*search_path, CLASSES))),
        "OVERRIDES": "pn-${PN}:${MACHINEOVERRIDES}:forcevariable",
        "MACHINEOVERRIDES": "zynqmp",
        "MACHINE_ARCH": "the_machine",
        "PN": "no-recipe",
        "__bbclasstype": "recipe",
    }
    for name, value in (defaults | variables).items():
        data.setVar(name, value)
    bb.parse.init_parser(data)
    return data


def read(data, *paths):
    """Read files as BitBake reads an include."""
    for path in paths:
        bb.parse.handle(str(Path(path).absolute()), data, True)
    return data


def recipe(path, data=None, **variables):
    data = data.createCopy() if data else new_data(**variables)
    data.setVar("PN", Path(path).stem.partition("_")[0])
    return bb.parse.handle(str(Path(path).absolute()), data)[""]


def words(data, name):
    return (data.getVar(name) or "").split()
