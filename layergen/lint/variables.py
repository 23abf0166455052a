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

PER_MACHINE = frozenset({"COMPATIBLE_MACHINE", "COMPATIBLE_HOST"})
"""Whatever follows them is an override."""

OPTION_LISTS = frozenset(
    "CFLAGS CPPFLAGS CXXFLAGS EXTRA_OECMAKE EXTRA_OECONF EXTRA_OEMAKE EXTRA_OEMESON LDFLAGS".split()
)
"""Lists of a tool's options."""

CORE_NAMES = (WORD_LISTS | PER_PACKAGE | PER_MACHINE | OPTION_LISTS) | set(
    "BBCLASSEXTEND BBFILES BBMASK BBPATH DISTROOVERRIDES EXTRA_IMAGEDEPENDS EXTRA_USERS_PARAMS FILESEXTRAPATHS"
    " IMAGE_CLASSES IMAGE_ROOTFS_EXTRA_SPACE KERNEL_DEVICETREE KERNEL_FEATURES KERNEL_MODULE_AUTOLOAD"
    " LICENSE_FLAGS_ACCEPTED LIC_FILES_CHKSUM MACHINEOVERRIDES MACHINE_ESSENTIAL_EXTRA_RDEPENDS"
    " MACHINE_ESSENTIAL_EXTRA_RRECOMMENDS MACHINE_EXTRA_RDEPENDS MACHINE_EXTRA_RRECOMMENDS MIRRORS OVERRIDES"
    " PACKAGE_EXCLUDE PACKAGE_INSTALL PR PREMIRRORS PROVIDES PV ROOTFS_POSTPROCESS_COMMAND SYSROOT_DIRS TARGET_CC_ARCH"
    " TARGET_CFLAGS TARGET_LDFLAGS TOOLCHAIN_HOST_TASK TOOLCHAIN_TARGET_TASK do_compile do_configure do_deploy do_fetch"
    " do_image do_install do_install_ptest do_package do_patch do_rootfs do_unpack populate_packages".split()
)
"""Variables and tasks that layers commonly add to."""

PLAIN_CLASSES = frozenset(
    "allarch autotools autotools-brokensep cmake features_check gettext meson module pkgconfig python3native systemd"
    " update-alternatives update-rc.d useradd".split()
)
"""Classes that bring no licence, no sources and no packaging of unusual folders."""
