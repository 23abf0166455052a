"""The schema of `overlays`."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator, ValidationInfo

from layergen.formats.fpga.dpu import normalized_dpu, read_arch
from layergen.formats.fpga.files import BITSTREAM_SUFFIXES, TREE_SUFFIXES, Unreadable
from layergen.formats.section import Many, Section, about, invalid
from layergen.manifest.values import InputFile, existing_path, file_of


def _dpu(given: Any, info: ValidationInfo) -> str:
    """Accept a fingerprint, the name of an architecture, or the path of an arch.json."""
    if isinstance(given, str) and (dpu := normalized_dpu(given)):
        return dpu
    try:
        return read_arch(existing_path(given, info))
    except Unreadable as error:
        raise invalid(f"'{given}' {error.message}", error.hint) from None


class Overlay(Section):
    bitstream: Annotated[Path, file_of(*BITSTREAM_SUFFIXES)] = about("The bitstream: a .bit, .bin or .pdi file.", ...)
    devicetree: Annotated[Path, file_of(*TREE_SUFFIXES)] | None = about(
        "The device tree overlay: a source file (.dtsi, .dts, .dtso) or a compiled .dtbo."
    )
    includes: Many[InputFile] = about("Files that the device tree source includes.", ())
    xclbin: Annotated[Path, file_of(".xclbin")] | None = about("The design's .xclbin file, which XRT needs.")
    shell_json: InputFile | None = about("The shell.json for dfx-mgr. Default: a generated one for a flat XRT design.")
    autoload: bool = about("Load the overlay at boot.", False)
    dpu: Annotated[str, PlainValidator(_dpu, json_schema_input_type=str)] | None = about(
        "The design's DPU, given as an arch.json file, a fingerprint or an architecture name."
    )
    install: bool = about("Install the overlay in the image.", True)
