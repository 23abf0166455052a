"""Generate, lint, apply and build Yocto and PetaLinux layers from one manifest.

The public Python API is `layergen.__version__` and `layergen.cli.main`. All else is internal.
"""

__version__ = "0.1.0"
