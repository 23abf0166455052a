"""Record an image as `build` would."""

from layergen.image.build_inputs import Inputs
from layergen.image.freshness import recording
from layergen.image.result import result_path, save_result
from layergen.layer import render
from tests.support.cli import write


def record_image(target, built):
    for path in (built.image, built.package_list):
        if not path.exists():
            write(path)
    result_path(target).unlink(missing_ok=True)
    with recording(target, render(target)) as read_project:
        read_project(Inputs())
        save_result(target, built)
