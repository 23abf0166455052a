"""Builds the checks that load an FPGA overlay on the board and query its DPU."""

from __future__ import annotations

from dataclasses import dataclass, replace

from layergen.boot.check import NEEDS_BOARD, Check, Stage, shell_script
from layergen.boot.image_under_test import ImageUnderTest, is_installed
from layergen.catalog.release_schema import AmdRelease
from layergen.diagnostics import Location
from layergen.layer.layer import Layer

_LOG = "journalctl --no-pager -b -n 15 -u dfx-mgr 2>/dev/null; dmesg | tail -n 15"


@dataclass(frozen=True)
class Fpga:
    """The FPGA of a booted board."""

    release: AmdRelease
    layer: Layer
    loaded_at_boot: frozenset[str] = frozenset()
    """The overlays to restore after a check. If there are none, the checked overlay stays loaded."""
    is_in_use: bool = False
    """Whether a service needs the loaded overlay, so that it must not be replaced."""

    def overlay_check(self, name: str, while_loaded: str = "") -> Check:
        """Check that an overlay is loaded or can be, and that the script `while_loaded` then passes."""
        overlay = self.layer.overlays[name]
        script = shell_script(
            "overlay",
            name=name,
            load_option=self.release.load_option,
            unload_option=self.release.unload_option,
            has_devicetree="yes" if overlay.has_devicetree else "",
            at_boot=" ".join(sorted(self.loaded_at_boot)),
            in_use="yes" if self.is_in_use else "",
            while_loaded=while_loaded,
        )
        title = f"overlay {name} loads"
        return Check(
            "overlays", title, overlay.origin, script, timeout=90, log=_LOG, hardware=NEEDS_BOARD, stage=Stage.LOADING
        )

    def overlay_dpu_check(self, name: str, dpu: str, origin: Location) -> Check:
        """Load an overlay, and compare its DPU."""
        check = self.overlay_check(name, while_loaded=dpu_check(dpu, origin).script)
        return replace(check, name=f"the DPU of {name} is {dpu}", origin=origin, log="")


def fpga_of(under_test: ImageUnderTest) -> Fpga | None:
    """Return None unless the release is one of AMD's."""
    release, layer = under_test.target.release.amd, under_test.layer
    if release is None:
        return None
    for_services = set()
    for service in layer.services.values():
        if service.overlay and is_installed(service.package, under_test):
            for_services.add(service.overlay)
    autoloaded = {
        name for name, overlay in layer.overlays.items() if overlay.autoload and is_installed(name, under_test)
    }
    return Fpga(release, layer, frozenset(for_services or autoloaded), is_in_use=bool(for_services))


def dpu_check(dpu: str, origin: Location) -> Check:
    """Compare the DPU that is loaded now. If `dpu` is empty, any DPU passes."""
    script = shell_script("dpu", dpu=dpu)
    return Check("overlays", f"the DPU is {dpu}", origin, script, timeout=60, hardware=NEEDS_BOARD, stage=Stage.LOADING)
