"""What `explain` makes of a tool's own output, of the clues in a log, and of the files that the log names."""

import io
import re
from pathlib import Path

import pytest

from layergen.builder.advice import describe
from layergen.builder.explain import explain
from layergen.builder.known_failures import failures
from layergen.catalog.known_layers import is_known_recipe
from layergen.catalog.python import python_facts
from tests.support import projects
from tests.support.cli import manifest, write, write_tree
from tests.support.log_phrases import LOGS, TASK

WORK = "/yocto/build/tmp/work/cortexa57-poky-linux"
EXIT = "WARNING: exit code 1 from a shell command.\n"
CHATTER = "".join(f"working on step {number}\n" for number in range(30))


def real(name):
    return (Path(__file__).parent / f"data/logs/{name}.log").read_text()


def said(log):
    return describe(explain(io.BytesIO(log.encode())), None)


def advice(log):
    return said(log).partition("cause: ")[2]


def quoted(text):
    return "".join(f"| {line}\n" for line in text.splitlines())


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("glued-depends", 'DEPENDS:append = " dtc-native"'),
        ("ptest-interpreter", "needs /bin/bash"),
        ("unpackdir-too-early", "/keyd.conf starts at /, so a variable in front of it"),
        ("native-python-module", "add python3-setuptools-scm-native to DEPENDS"),
        ("crate-checksums", "bitbake -c update_crates sparsify"),
        ("usermod-prefix", "-P in useradd and usermod means --prefix"),
        ("offline", "is not in DL_DIR"),
        ("offline-autorev", "set SRCREV to a full commit hash"),
        ("package-conflict", "rival and busybox cannot be installed in the same image"),
        ("append-for-one-version", "applies only to version 1.35.0 of busybox"),
        ("cargo-compile", "src/main.rs:2 does not compile: cannot find value `level`"),
        ("cargo-git-dependency", "cargo needs the crate x"),
    ],
)
def test_the_cause_of_a_real_log(name, phrase):
    assert phrase in advice(real(name))


def test_a_variable_that_is_left_in_the_work_directory_is_named():
    log = "ERROR: Directory name /b/tmp/work/${SOC_ARCH}-poky-linux/a/1.0/temp contains unexpanded bitbake variable.\n"
    assert advice(log).startswith("SOC_ARCH is not set")


def shapes(output):
    """The same output in a task's log, in the build's log, and in an excerpt of that."""
    task = "ERROR: Task (/l/accel_1.0.bb:do_compile) failed with exit code '1'\n"
    return {
        "task log": f"{CHATTER}{output}ERROR: oe_runmake failed\n{EXIT}",
        "task log without ERROR": f"{CHATTER}{output}{EXIT}",
        "build log": TASK.format("compile: ExecutionError('/w/run.do_compile.1', 1)") + quoted(CHATTER + output) + task,
        "excerpt": quoted(CHATTER + output) + task,
        "above the ERROR": CHATTER + output + TASK.format("compile: Function failed: do_compile"),
    }


@pytest.mark.parametrize("shape", shapes(""))
def test_an_unknown_failure_shows_the_tools_own_lines(shape):
    text = said(shapes(real("cargo-build-script"))[shape])
    assert "failed to run custom build command" in text and "no schema given" in text
    assert "unknown to layergen" in text and len(text.splitlines()) <= 11
    text = said(shapes("protoc: a.proto is too odd\nmake: *** [Makefile:2: all] Error 1\n")[shape])
    assert "a.proto is too odd" in text
    assert "cannot install both" in said(shapes("Error: \n Problem: cannot install both a-1 and a-2\n")[shape])


@pytest.mark.parametrize("shape", list(shapes(""))[:-1])
def test_a_message_without_the_word_error_is_shown(shape):
    assert "a.proto is too odd" in said(shapes("protoc: a.proto is too odd\n")[shape])


@pytest.mark.parametrize("shape", shapes(""))
def test_a_known_error_counts_after_a_harmless_one(shape):
    output = "conftest: error: this probe is allowed to fail\n" + CHATTER + real("cargo-git-dependency")
    assert "cargo needs the crate x" in advice(shapes(output)[shape])


def test_a_tools_error_far_above_belongs_to_something_else():
    log = f"{LOGS['rust-compiler']}\n{CHATTER * 3}{TASK.format('deploy: something new')}"
    assert "main.rs" not in said(log)


def test_a_failed_postinst_is_explained_by_its_output():
    output = f"{LOGS['template-unit']}\n{CHATTER}"
    task_log = write(
        "log.do_rootfs.5", f"Error: harmless\n{CHATTER}{output}ERROR: {real('postinst').split(': ', 2)[2]}"
    )
    for log in (re.sub(r"/\S+log.do_rootfs.\d+", str(task_log), real("postinst")), task_log.read_text()):
        assert "relay@.service is a template unit" in advice(log)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("opensshhtop", "openssh and htop"),
        ("packagegroup-core-bootcamd", "packagegroup-core-boot and camd"),
        ("bison-nativecamd", "bison-native and camd"),
        ("libssl-dev", ""),
        ("bashdb", ""),
        ("bison-nativesdk", ""),
        ("python3-numpydoc", ""),
    ],
)
def test_two_names_without_a_space(name, parts):
    found = re.search("looks like (.*) with no space", advice(f"ERROR: Nothing RPROVIDES '{name}'\n"))
    assert (found[1] if found else "") == parts


@pytest.mark.parametrize(
    ("path", "starts_at_root"), [("/files/a.conf", True), ("/usr/bin/a", False), ("/yocto/a", False), ("a", False)]
)
def test_a_path_that_starts_at_the_root(path, starts_at_root):
    assert ("starts at /" in advice(real("unpackdir-too-early").replace("'/keyd.conf", f"'{path}"))) == starts_at_root


@pytest.mark.parametrize(
    "message",
    [
        "cat: /VERSION: No such file or directory",
        "/w/temp/run.do_install.1: 150: /VERSION: not found",
        "/w/temp/run.do_install.1: 150: cd: can't cd to /VERSION",
        "install: cannot create regular file '/VERSION': Permission denied",
    ],
)
def test_any_tool_can_show_a_path_that_starts_at_the_root(message):
    assert "/VERSION starts at /" in advice(shapes(f"{message}\n")["build log"])


@pytest.mark.parametrize(
    "output",
    [
        "Error: \n Problem: package dropbear-1-r0.a conflicts with openssh provided by openssh-9-r0.a\n",
        " * Problem 1/1:\n *   - package dropbear-1-r0.a conflicts with openssh provided by openssh-9-r0.a\n",
        " dropbear : Conflicts: openssh but 9 is to be installed\nE: Unable to correct problems\n",
    ],
    ids=["dnf", "opkg", "apt"],
)
@pytest.mark.parametrize("shape", shapes(""))
def test_a_package_conflict(output, shape):
    assert "dropbear and openssh cannot be installed" in advice(shapes(output)[shape])


@pytest.mark.parametrize(("variable", "cause"), [("UNPACKDIR", "exists only since styhead"), ("SRC", "is not set")])
def test_the_tasks_script_names_the_empty_variable(variable, cause):
    write("keyd/4.4/temp/run.do_install.28735", f"install -m 0644 ${{{variable}}}/keyd.conf /w/image/etc/keyd.conf\n")
    assert f"{variable} {cause}" in advice(real("unpackdir-too-early").replace(WORK, str(Path.cwd())))


def test_a_bbappend_for_another_version(layergen):
    log = LOGS["append-for-one-version"]
    assert "applies only to version 1.35.0 of busybox" in advice(log)
    build = write("build/conf/bblayers.conf", 'BBLAYERS = "${TOPDIR}/../meta"\n').parent.parent
    write_tree("meta", {"conf/layer.conf": projects.layer_conf("a", "scarthgap"), "recipes-a/a/busybox_1.36.1.bb": ""})
    for text in (log, log.replace("_1.35.0", "")):
        layergen("explain", write(build / "a.log", text)).expect(1, "is busybox_1.36.1.bb", "to busybox_%.bbappend")


@pytest.mark.parametrize(
    ("append", "recipe"), [("a_%", "a_1.0"), ("a_1.%", "a_1.0"), ("a_1.0", "a_1.0"), ("a", "a")], ids=str
)
@pytest.mark.parametrize(
    ("conf", "said"),
    [('BBMASK += "other/ recipes-a/"', "BBMASK hides {}.bb with the pattern recipes-a/"), ("", "not parse {}.bb")],
)
def test_a_bbappend_whose_recipe_is_not_parsed(layergen, append, recipe, conf, said):
    write_tree("build/conf", {"bblayers.conf": 'BBLAYERS = "${TOPDIR}/../meta"\n', "local.conf": f"{conf}\n"})
    write_tree("meta", {"conf/layer.conf": projects.layer_conf("a", "scarthgap"), f"recipes-a/a/{recipe}.bb": ""})
    log = write("build/a.log", LOGS["append-for-one-version"].replace("busybox_1.35.0", append))
    assert "rename" not in layergen("explain", log).expect(1, said.format(recipe), "BBMASK").text


def test_without_a_manifest_no_advice_names_a_manifest_key(layergen):
    sections = "apps|cache|conf|image|kernel|nnapi|system"
    key = re.compile(rf"manifest|under '|\b(?:{sections})\.(?!apparmor)[a-z{{]|conf: |layergen (?:pin|setup)")
    assert [failure.id for failure in failures() if key.search(failure.cause + failure.fix)] == []
    log = write("a.log", LOGS["package-conflict"])
    layergen("explain", log).expect(1, "IMAGE_INSTALL")
    assert "add meta-oe to BBLAYERS" in advice("ERROR: Nothing RPROVIDES 'v4l-utils'\n")
    manifest("packages: [nano]")
    layergen("explain", log).expect(1, "image.exclude")


@pytest.mark.parametrize(
    ("module", "in_task", "on_board"),
    [
        ("yaml", "python3-pyyaml-native", "python3-pyyaml"),
        ("serial", "the native variant of python3-pyserial (from meta-python)", "python3-pyserial (from meta-python)"),
        ("bcrypt", "the native variant of python3-bcrypt,", "python3-bcrypt"),
        ("sqlite3", "the -native recipe that provides it", "python3-modules"),
        ("acme_tools", "the -native recipe that provides it", "the package that provides it"),
    ],
)
def test_only_recipes_that_exist_are_suggested(module, in_task, on_board):
    assert f"fix: add {in_task}" in advice(real("native-python-module").replace("setuptools_scm", module))
    assert f"fix: add {on_board} to" in advice(f"ModuleNotFoundError: No module named '{module}'\n")


def test_each_module_maps_to_a_known_recipe():
    facts = python_facts()
    for name in facts.module_recipes.values():
        assert name in facts.core_recipes.split() or is_known_recipe(f"python3-{name}")


def test_a_kernel_modules_package_has_no_underscore():
    assert "kernel-module-can-raw " in advice("modprobe: FATAL: Module can_raw not found in directory /lib/modules/6\n")


@pytest.mark.parametrize("logged", ["{work}/dial/1.0/dial/src/main.c", "src/main.c", "../dial/src/main.c"])
def test_a_compiler_error_names_the_file_in_the_layer(logged):
    work, own = Path.cwd() / "work", write("meta/files/dial/src/main.c", "one").absolute()
    write(work / "dial/1.0/dial/src/main.c", "one")
    write(work / "dial/1.0/temp/log.do_unpack", f"NOTE: Unpacking {own.parent.parent} to {work}/dial/1.0/\n")
    log = real("compiled-copy").replace(f"{WORK}/dial/1.0/dial/src/main.c", logged.format(work=work))
    text = said(log.replace(WORK, str(work)))
    assert "| meta/files/dial/src/main.c:5:20: error" in text and "cause: meta/files/dial/src/main.c:5 does" in text


def test_a_patched_copy_keeps_its_own_path():
    work, own = Path.cwd() / "work", write("meta/files/dial/src/main.c", "one").absolute()
    write(work / "dial/1.0/dial/src/main.c", "patched")
    write(work / "dial/1.0/temp/log.do_unpack", f"NOTE: Unpacking {own.parent.parent} to {work}/dial/1.0/\n")
    assert "meta/files" not in said(real("compiled-copy").replace(WORK, str(work)))


def test_a_compiler_error_names_the_apps_source(layergen):
    cmake = "project(dial C)\nadd_executable(dial src/main.c)\ninstall(TARGETS dial)\n"
    write_tree("code", {"CMakeLists.txt": cmake, "src/main.c": "", "test/main.c": ""})
    manifest("apps: {dial: {source: code}}")
    layergen("explain", write("a.log", real("compiled-copy"))).expect(1, "cause: code/src/main.c:5 does not compile")


def test_a_locked_signature_is_shown_with_a_later_error(layergen):
    warning = LOGS["locked-signature"].replace("ERROR", "WARNING")
    log = write("a.log", f"{warning}\nNOTE: Executing Tasks\n{LOGS['rust-compiler']}\n")
    layergen("explain", log).expect(1, "does not compile", "a.log:1: warning:", 'SIGGEN_UNLOCKED_RECIPES += "b"')


def test_an_image_type_without_its_prefix(layergen):
    build = write("build/conf/bblayers.conf", 'BBLAYERS = "${TOPDIR}/../meta"\n').parent.parent
    bbclass = "IMAGE_CMD:acme-sdimg() {\n    :\n}\n"
    write_tree("meta", {"conf/layer.conf": projects.layer_conf("a", "scarthgap"), "classes/card.bbclass": bbclass})
    log = write(build / "a.log", "ERROR: /l/a.bb: No IMAGE_CMD defined for IMAGE_FSTYPES entry 'sdimg'\n")
    layergen("explain", log).expect(1, "did you mean acme-sdimg?", "card must be in IMAGE_CLASSES")
