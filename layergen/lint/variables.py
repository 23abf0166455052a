"""What the core layer's variables are."""

IMAGE_LISTS = frozenset(
    "IMAGE_INSTALL IMAGE_FEATURES EXTRA_IMAGE_FEATURES IMAGE_FSTYPES DISTRO_FEATURES MACHINE_FEATURES".split()
)
"""Lists of words that are never empty in a real build."""

WORD_LISTS = IMAGE_LISTS | set(
    "BBLAYERS CORE_IMAGE_EXTRA_INSTALL DEPENDS FILES IMAGE_BOOT_FILES INHERIT PACKAGECONFIG PACKAGES RDEPENDS"
    " RRECOMMENDS SRC_URI".split()
)

PER_PACKAGE = frozenset(
    "ALLOW_EMPTY ALTERNATIVE CONFFILES DEBIAN_NOAUTONAME DESCRIPTION FILES GROUPADD_PARAM INITSCRIPT_NAME"
    " INITSCRIPT_PARAMS INSANE_SKIP LICENSE PKG RCONFLICTS RDEPENDS RPROVIDES RRECOMMENDS RREPLACES RSUGGESTS SUMMARY"
    " SYSTEMD_AUTO_ENABLE SYSTEMD_SERVICE USERADD_PARAM pkg_postinst pkg_postinst_ontarget pkg_postrm pkg_preinst"
    " pkg_prerm".split()
)
"""Their override is a package's name."""

PLAIN_CLASSES = frozenset(
    "allarch autotools autotools-brokensep cmake features_check gettext meson module pkgconfig python3native systemd"
    " update-alternatives update-rc.d useradd".split()
)
"""Classes that bring no licence, no sources and no packaging of unusual folders."""
