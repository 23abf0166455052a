# Like the real class, this decides on the architecture at the moment when it is inherited.
PACKAGE_ARCH ?= "all"
ARCH_WHEN_INHERITED := "${PACKAGE_ARCH}"
python () {
    d.setVar("PACKAGE_ARCH", d.getVar("ARCH_WHEN_INHERITED"))
}
