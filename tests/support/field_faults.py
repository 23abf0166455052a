"""Layers with one fault each. tests/vendor builds them, and explains what BitBake said."""

from dataclasses import dataclass, field

from tests.support import projects
from tests.support.cli import write_tree

IMAGE = "core-image-minimal"
MAIN = {"main.c": "int main(void) { return 0; }\n"}
LIBRARY = {"a.c": "int a(void) { return 1; }\n"}
SCRIPT = {"run.sh": "#!/bin/sh\n"}
UNIT = "[Service]\nExecStart=/usr/bin/field\n[Install]\nWantedBy=multi-user.target\n"
CC = "${CC} ${CFLAGS} ${LDFLAGS}"
GIT = 'SRC_URI = "git://${TOPDIR}/../upstream;protocol=file;branch=%s"\n'


@dataclass
class Fault:
    failure: str
    """What `explain` must call it."""
    phrase: str
    """Of the cause or the fix."""
    rule: str
    """What `lint` must report, if it can be known before a build."""
    recipe: str
    sources: dict = field(default_factory=dict)
    image: str = ""
    """A bbappend to the image. With it, the image is built, and not only the recipe."""
    others: dict = field(default_factory=dict)

    @property
    def target(self):
        return IMAGE if self.image else "field"

    def write(self, root, series="scarthgap"):
        listed = " ".join(f"file://{name}" for name in self.sources)
        head = 'LICENSE = "CLOSED"\n' + (f'SRC_URI = "{listed}"\nS = "${{WORKDIR}}"\n' if listed else "")
        files = {
            "conf/layer.conf": projects.layer_conf("field", series),
            "recipes-a/field/field_1.0.bb": head + self.recipe,
            **{f"recipes-a/field/files/{name}": text for name, text in self.sources.items()},
            **({f"recipes-a/images/{IMAGE}.bbappend": self.image + "\n"} if self.image else {}),
        }
        return write_tree(root, files | self.others)


def task(name, *lines):
    return f"do_{name}() {{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def install(source, destination, mode="0755"):
    return task("install", f"install -D -m {mode} {source} ${{D}}{destination}")


def program(command):
    return task("compile", command) + install("field", "${bindir}/field")


def library(*lines):
    built = task("compile", f"{CC} -shared -fPIC -Wl,-soname,liba.so.1 a.c -o liba.so.1")
    return built + task("install", "install -d ${D}${libdir}", *lines)


def cmake(*lines):
    return MAIN | {"CMakeLists.txt": "\n".join(["cmake_minimum_required(VERSION 3.10)", "project(f C)", *lines, ""])}


def wic(*parts, more=""):
    image = f'IMAGE_FSTYPES = "wic"\nWKS_FILE = "field.wks"\n{more}'
    return {"image": image, "others": {"wic/field.wks": "\n".join([*parts, "part / --source rootfs --fstype=ext4\n"])}}


SERVICE = 'inherit systemd\nSYSTEMD_SERVICE:${PN} = "field.service"\n'
INSTALLED = 'IMAGE_INSTALL:append = " field"'
BOOT = "part /boot --source bootimg-partition --fstype=vfat --size 64"
PATCH = "--- a/main.c\n+++ b/main.c\n@@ -1 +1 @@\n-int other;\n+int more;\n"
NEEDS_GONE = {"meson.build": "project('f')\ndependency('gone')\n"}
PLAIN = install("run.sh", "${bindir}/field")
FAULTS = {
    # Parsing
    "typographic-quote": Fault("typographic-quote", "typographic", "syntax", "SUMMARY = “A field”\n"),
    "shell-syntax": Fault("shell-syntax", "not valid shell", "shell-syntax", task("install", "if true; then", "true")),
    "arithmetic": Fault("shell-arithmetic", "expr", "shell-syntax", task("install", "echo $((1 + 2))")),
    "shell-in-python": Fault("python-syntax", "Python", "task-language", task("unpack:append", "cp -r a b")),
    "inline-python": Fault("expansion", "DEPENDS", "", "DEPENDS = \"${@bb.utils.contain('A', 'b', 'c', '', d)}\"\n"),
    "no-revision": Fault("no-revision", "SRCREV", "", GIT % "main" + 'PV = "1.0+git${SRCPV}"\n'),
    "no-init-script-name": Fault("init-script-name", "INITSCRIPT_NAME", "not-installed", "inherit update-rc.d\n"),
    "no-user": Fault("useradd-unset", "USERADD_PARAM", "", 'inherit useradd\nUSERADD_PACKAGES = "${PN}"\n'),
    # Fetching and patching
    "no-checksum": Fault(
        "no-checksum",
        "sha256sum",
        "unpinned-source",
        'SRC_URI = "https://example.com/a"\nDL_DIR = "${WORKDIR}/dl"\nPREMIRRORS = "https://.* file://${TOPDIR}/../upstream/"\n',
    ),
    "wrong-branch": Fault("revision", "branch", "", GIT % "other" + f'SRCREV = "{"1" * 40}"\nMIRRORS = ""\n'),
    "no-archive": Fault("unpack", "a.tar.gz", "", "", {"a.tar.gz": "<html>404</html>\n"}),
    "stale-patch": Fault("patch", "a.patch does not apply to main.c", "", "", MAIN | {"a.patch": PATCH}),
    "patch-elsewhere": Fault(
        "patch-target", "a.patch", "source-location", 'S = "${WORKDIR}/${BP}"\n', MAIN | {"a.patch": PATCH}
    ),
    "license-changed": Fault(
        "license-changed",
        "md5=",
        "license-checksum",
        f'LICENSE = "MIT"\nLIC_FILES_CHKSUM = "file://main.c;md5={"0" * 32}"\n',
        MAIN,
    ),
    # Configuring
    "cmake-package": Fault("missing-package", "Gone", "", "inherit cmake\n", cmake("find_package(Gone REQUIRED)")),
    "cmake-library": Fault("missing-package", "zlib", "", "inherit cmake\n", cmake("find_package(ZLIB REQUIRED)")),
    "cmake-elsewhere": Fault(
        "source-location", "CMakeLists.txt", "source-location", 'inherit cmake\nS = "${WORKDIR}/src"\n', cmake()
    ),
    "meson-dependency": Fault("missing-package", "gone", "", "inherit meson pkgconfig\n", NEEDS_GONE),
    "meson-pkg-config": Fault("no-pkg-config", "pkgconfig", "", "inherit meson\n", NEEDS_GONE),
    "meson-option": Fault(
        "unknown-option", "nope", "", 'inherit meson\nEXTRA_OEMESON = "-Dnope=1"\n', {"meson.build": "project('f')\n"}
    ),
    "configure-library": Fault(
        "missing-package",
        "libyaml",
        "",
        'DEPENDS = "autoconf-native"\n' + task("configure", "autoconf", "./configure --host=${HOST_SYS}"),
        {"configure.ac": "AC_INIT([f],[1])\nAC_CHECK_LIB([yaml],[f],[],[AC_MSG_ERROR([no parser])])\n"},
    ),
    # Compiling
    "compile-error": Fault("compiler", "main.c:1", "", program(f"{CC} main.c -o field"), {"main.c": "int main( {\n"}),
    "missing-header": Fault(
        "missing-header", "curl", "", program(f"{CC} main.c -o field"), {"main.c": "#include <curl/curl.h>\n"}
    ),
    "missing-library": Fault(
        "missing-library", "add curl to", "link-library", program(f"{CC} main.c -o field -lcurl"), MAIN
    ),
    "library-first": Fault(
        "undefined-symbol",
        "cos",
        "link-library",
        program(f"{CC} -lm main.c -o field"),
        {"main.c": "#include <math.h>\nint main(int n, char **a) { return cos(n); }\n"},
    ),
    "missing-tool": Fault("missing-tool", "protoc", "", task("compile", "protoc a.proto")),
    "runs-target-program": Fault("exec-format", "field", "", program(f"{CC} main.c -o field && ./field"), MAIN),
    "makefile-spaces": Fault("make-separator", "tab", "", "", MAIN | {"Makefile": "all:\n    true\n"}),
    "python-task": Fault("python-exception", "NameError", "", "python do_compile() {\n    nothing()\n}\n"),
    # Installing
    "no-install-target": Fault(
        "no-install-target", "do_install", "", task("install", "oe_runmake install"), {"Makefile": "all:\n\ttrue\n"}
    ),
    "no-directory": Fault(
        "no-directory", "install -d", "install-directory", task("install", "install run.sh ${D}${bindir}/a"), SCRIPT
    ),
    "not-in-sources": Fault("no-file", "other.sh", "source-location", install("other.sh", "${bindir}/a"), SCRIPT),
    "outside-d": Fault(
        "outside-d", "${D}", "install-directory", task("install", "install -m 0755 run.sh ${bindir}/field"), SCRIPT
    ),
    "unknown-owner": Fault(
        "unknown-owner", "useradd", "", task("install", "install -D -o nosuch run.sh ${D}${bindir}/a"), SCRIPT
    ),
    # Packaging
    "not-shipped": Fault(
        "not-shipped", "/usr/share/other", "not-shipped", install("run.sh", "${datadir}/other/a"), SCRIPT
    ),
    "unit-not-installed": Fault(
        "no-unit", "field.service", "not-installed", SERVICE + PLAIN, SCRIPT | {"field.service": UNIT}
    ),
    "stripped": Fault("already-stripped", "-s", "link-command", program(f"{CC} -s main.c -o field"), MAIN),
    "ldflags": Fault(
        "ldflags", "LDFLAGS", "link-command", program("${CC} -Wl,--hash-style=sysv main.c -o field"), MAIN
    ),
    "host-compiler": Fault("cannot-strip", "cross compiler", "link-command", program("gcc main.c -o field"), MAIN),
    "rpath": Fault(
        "rpath",
        "RPATH",
        "link-command",
        program(f"{CC} -Wl,-rpath,${{B}} -Wl,--disable-new-dtags main.c -o field"),
        MAIN,
    ),
    "dev-elf": Fault(
        "dev-elf", "FILES_SOLIBSDEV", "wrong-package", library("install liba.so.1 ${D}${libdir}/liba.so"), LIBRARY
    ),
    "dev-so": Fault(
        "dev-so",
        "-dev",
        "wrong-package",
        library("install liba.so.1 ${D}${libdir}", "ln -s liba.so.1 ${D}${libdir}/liba.so")
        + 'FILES_SOLIBSDEV = ""\nFILES:${PN} += "${libdir}/*.so"\n',
        LIBRARY,
    ),
    "staticdev": Fault(
        "staticdev",
        "-staticdev",
        "wrong-package",
        task("compile", "${CC} -c a.c", "${AR} rcs liba.a a.o") + install("liba.a", "${datadir}/field/liba.a"),
        LIBRARY,
    ),
    "allarch": Fault(
        "allarch",
        "allarch",
        "link-command",
        "inherit allarch\n" + program("aarch64-poky-linux-gcc main.c -o field"),
        MAIN,
    ),
    "package-variable": Fault(
        "package-variable", "RDEPENDS", "package-variable", PLAIN + 'RDEPENDS = "bash"\n', SCRIPT
    ),
    "d-in-files": Fault("expanded-d", "${D}", "package-variable", PLAIN + 'FILES:${PN} += "${D}${bindir}"\n', SCRIPT),
    "package-twice": Fault("package-twice", "field", "package-variable", PLAIN + 'PACKAGES += "${PN}"\n', SCRIPT),
    "needs-dev": Fault("dev-deps", "base-files-dev", "", PLAIN + 'RDEPENDS:${PN} = "base-files-dev"\n', SCRIPT),
    "volatile-directory": Fault(
        "empty-dirs", "/run", "wrong-package", install("run.sh", "/run/a") + 'FILES:${PN} = "/run"\n', SCRIPT
    ),
    "deployed-twice": Fault(
        "shared-area",
        "Image",
        "",
        'inherit deploy\ndo_deploy[depends] = "virtual/kernel:do_deploy"\naddtask deploy before do_build\n'
        + task("deploy", "touch ${DEPLOYDIR}/Image"),
    ),
    # The image
    "empty-package": Fault(
        "empty-package", "field", "empty-package", install("run.sh", "${includedir}/a.h"), SCRIPT, INSTALLED
    ),
    "no-such-package": Fault(
        "unknown-package",
        "PACKAGES",
        "empty-package",
        PLAIN + 'PACKAGES = "tool"\nFILES:tool = "${bindir}"\n',
        SCRIPT,
        INSTALLED,
    ),
    "no-packaging": Fault("no-packaging", "field", "empty-package", PLAIN + "inherit nopackages\n", SCRIPT, INSTALLED),
    "postinst": Fault(
        "postinst", "pkg_postinst_ontarget", "", PLAIN + "pkg_postinst:${PN}() {\n    exit 1\n}\n", SCRIPT, INSTALLED
    ),
    "unknown-feature": Fault("unknown-feature", "no-such", "unknown-feature", "", image='IMAGE_FEATURES += "no-such"'),
    "unknown-type": Fault("image-type", "ext5", "", "", image='IMAGE_FSTYPES = "ext5"'),
    "too-large": Fault("rootfs-size", "IMAGE_ROOTFS_MAXSIZE", "", "", image='IMAGE_ROOTFS_MAXSIZE = "100"'),
    "unknown-group": Fault(
        "unknown-group", "nosuch", "", "", image='inherit extrausers\nEXTRA_USERS_PARAMS = "useradd -G nosuch a;"'
    ),
    "no-kickstart": Fault(
        "no-kickstart", "gone.wks", "wks-file", "", image='IMAGE_FSTYPES = "wic"\nWKS_FILE = "gone.wks"'
    ),
    "no-boot-files": Fault("no-boot-files", "IMAGE_BOOT_FILES", "wks-file", "", **wic(BOOT)),
    "boot-file": Fault("boot-file", "zImage", "not-deployed", "", **wic(BOOT, more='IMAGE_BOOT_FILES = "zImage"')),
    "wic-source": Fault("wic-source", "bootimg-partion", "wks-file", "", **wic(BOOT.replace("partition", "partion"))),
    "wic-option": Fault("kickstart-syntax", "--sise", "", "", **wic("part /data --fstype=ext4 --sise 8")),
}
