import compileall
import os
import sys
import tempfile

import layergen
from bench import building, generating, inspecting, linting, models, scaling


def main() -> int:
    # As pip does on installing, and did for the tools that are compared.
    compileall.compile_dir(layergen.__path__[0], quiet=1)
    missed = 0
    modules = (generating, building, inspecting, linting, models, scaling)
    for case in (case for module in modules for case in module.CASES):
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            for row in case():
                verdict = "ok" if row.holds else "MISSED"
                print(
                    f"{row.claim:52} {row.measured:>22} = {row.value:7.3f}  limit {row.limit:<5g} {verdict}", flush=True
                )
                missed += not row.holds
    return int(missed > 0)


sys.exit(main())
