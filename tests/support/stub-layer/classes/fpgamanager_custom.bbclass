# Like the real class, this brings a licence of its own.
LICENSE = "MIT"
LIC_FILES_CHKSUM = "of the class"
OVERLAY_CLASS = "fpgamanager_custom"
