"""Files that go to the target as they are: under `files`, under an app's `files`, and in a prebuilt tree."""

import shutil
from pathlib import Path

import pytest

from layergen.features import FEATURES
from layergen.layer import render
from layergen.manifest.load import read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection
from tests.support import bitbake
from tests.support.cli import manifest, write, write_tree
from tests.support.images import ARM, X86_64, elf
from tests.support.software import RECIPES, archive, modes, recipe, run

# Each way to install app/usr/bin/a, with its package.
WAYS = {
    "files": ("files: {/usr/bin/a: app/usr/bin/a}", "demo-files"),
    "app": ("apps: {a: {source: app, files: {/usr/bin/: usr/bin/a}}}", "a"),
    "app-directory": ("apps: {a: {source: app, files: {/usr: usr}}}", "a"),
    "app-archive": ("apps: {a: {source: app.tar.gz, files: {/usr/bin/a: usr/bin/a}}}", "a"),
    "tree": ("apps: {a: {source: app, build: none}}", "a"),
    "tree-archive": ("apps: {a: {source: app.tar.gz, build: none}}", "a"),
}


@pytest.fixture
def generate(layergen):
    def run(body, board="qemuarm64"):
        manifest(body, board=board)
        return layergen("generate")

    return run


@pytest.fixture(params=WAYS)
def ship(request, generate):
    def run(content):
        write("app/usr/bin/a", content).chmod(0o755)
        archive("app.tar.gz", {"app-2.0/usr/bin/a": content})
        return generate(WAYS[request.param][0])

    run.words = lambda variable: bitbake.words(recipe(package), variable.replace("PN", package))
    run.is_tree, package = request.param.startswith("tree"), WAYS[request.param][1]
    return run


def promised():
    layer = render(resolve(read_manifest(Path("layergen.yaml")), Selection(), features=FEATURES))
    return {file.path: (file.package, file.mode) for file in layer.expected_files}


def test_a_script_gets_its_interpreter(ship):
    ship("#!/usr/bin/awk -f\n").expect(0)
    assert ship.words("RDEPENDS:PN") == ["busybox"]
    assert [mode for _, mode in promised().values()] == [0o755]


def test_a_script_with_crlf_is_reported(ship):
    ship("#!/bin/sh\r\n").expect(0 if ship.is_tree else 2, "layergen.yaml:5: ", "CRLF")


def test_a_program_of_the_build_host_is_refused(ship):
    ship(elf(X86_64)).expect(2, "layergen.yaml:5: error: ", "a is built for x86-64, but qemuarm64 is 64-bit Arm")


def test_a_program_gets_the_libraries_that_are_known(ship):
    result = ship(elf(needed=["libz.so.1", "libc.so.6", "libacme.so.2"])).expect(0, "needs libacme.so.2")
    assert ship.words("DEPENDS") == ["zlib"] and result.text.count("needs lib") == 1


@pytest.mark.parametrize(
    ("line", "packages", "warning"),
    [
        ("/bin/sh", [], ""),
        ("/bin/ash", ["busybox"], ""),
        ("/bin/sed -f", ["busybox"], ""),
        ("/usr/bin/env -S awk -f", [], ""),
        (" /usr/bin/python3.12 -u", ["python3-core"], ""),
        ("/usr/bin/env A=1 bash", ["bash"], ""),
        ("/usr/bin/lua5.4", ["lua"], ""),
        ("/bin/awk", ["busybox"], "write #!/usr/bin/awk"),
        ("/usr/local/bin/python3", ["python3-core"], "write #!/usr/bin/python3"),
    ],
)
def test_interpreters(generate, line, packages, warning):
    write("a", f"#!{line}\n")
    result = generate("files: {/usr/bin/a: a}").expect(0, warning)
    assert bitbake.words(recipe("demo-files"), "RDEPENDS:demo-files") == packages
    assert ("warning:" in result.text) == bool(warning)


def test_rdepends_of_a_file_take_the_place_of_guesses(generate):
    write_tree(".", {"a": elf(needed=["libacme.so.2"]), "b": "#!/usr/bin/wish\n"})
    result = generate("files: {/opt/a: {source: a, rdepends: acme}, /opt/b: {source: b, rdepends: tk}}").expect(0)
    assert "warning:" not in result.text
    assert bitbake.words(recipe("demo-files"), "RDEPENDS:demo-files") == ["acme", "tk"]


def test_programs_for_other_processors(generate):
    write_tree(".", {"r5.elf": elf(ARM), "tool": elf(X86_64)})
    assert "warning:" not in generate("files: {/lib/firmware/: r5.elf}").expect(0).text
    generate("files: {/opt/: r5.elf}").expect(0, "r5.elf is built for 32-bit Arm", "in /lib/firmware")
    generate("files: {/srv/: {source: tool, mode: 0644}}").expect(0, "warning: tool is built for x86-64")
    assert "warning:" not in generate("files: {/opt/: tool}", board="generic").expect(0).text


def test_an_app_installs_the_modes_that_it_promises(generate):
    write_tree("app", {"run": "#!/bin/sh\n", "key": "", "data/table": "", "data/b c": "#!/bin/sh\n", "data/d": elf()})
    files = "{/usr/bin: run, /etc/key: {source: key, mode: 0600}, /opt/a: data}"
    generate(f"apps: {{a: {{source: app, files: {files}}}}}").expect(0)
    (RECIPES / "a/files/a-1.0/data/table").chmod(0o664)
    run("do_unpack", "do_install").expect(0)
    expected = {"usr/bin/run": 0o755, "etc/key": 0o600, "opt/a/table": 0o644, "opt/a/b c": 0o755, "opt/a/d": 0o755}
    assert modes() == expected
    assert promised() == {f"/{path}": ("a", mode) for path, mode in expected.items()}


def test_a_directory_is_merged_with_other_entries(generate):
    write_tree("app", {"data/table": "", "data/key": ""})
    app = "apps: {a: {source: app, files: {/opt/a: data, /opt/a/key: {source: data/key, mode: 0600}}}}\n"
    generate(app + "files: {/opt/a/table: design.bit}").expect(2, "/opt/a/table is also claimed by line 5")
    generate(app + "files: {/opt/a/more: design.bit}").expect(0)
    run("do_install").expect(0)
    assert modes()["opt/a/key"] == promised()["/opt/a/key"][1] == 0o600


def test_what_a_build_makes_is_promised_where_its_path_is_certain(generate):
    write_tree("app", {"Makefile": "all:\n", "notes": "", "run": "#!/bin/sh\r\n"})
    write("fix", "--- a/run\n+++ b/run\n")
    files = "{/usr/bin/: a, /usr/share: out, /etc/b: {source: b, mode: 0600}, /opt/notes: notes, /opt/run: run}"
    generate(f"apps: {{a: {{source: app, patches: fix, files: {files}}}}}").expect(0)
    expected = {"/usr/bin/a": None, "/etc/b": 0o600, "/opt/notes": None, "/opt/run": None}
    assert promised() == {path: ("a", mode) for path, mode in expected.items()}


def test_named_headers_and_manuals_get_a_package_that_reaches_the_image(generate):
    write_tree("app", {"Makefile": "all:\n", "a.h": "", "share/locale/de/a.mo": "", "share/a/table": ""})
    files = "{/usr/include: a.h, /usr/share: share, /usr/share/doc/a: html, /usr/lib: liba.a, /usr/bin/a: a}"
    generate(f"apps: {{a: {{source: app, files: {files}}}}}").expect(0)
    data = recipe("a", PACKAGES="a-dev a")
    expected = ["/usr/include/a.h", "/usr/share/locale/de/a.mo", "/usr/share/doc/a", "/usr/lib/liba.a"]
    assert bitbake.words(data, "FILES:a-listed") == expected
    assert bitbake.words(data, "PACKAGES")[0] == "a-listed" and bitbake.words(data, "RDEPENDS:a") == ["a-listed"]


def test_a_mode_that_packaging_would_undo_is_reported(generate):
    write("run", "#!/bin/sh\n")
    generate("files: {/usr/share/doc/a/: {source: run, mode: 0755}}").expect(0, "to mode 0644, not 0755")
    assert promised() == {"/usr/share/doc/a/run": ("demo-files", 0o644)}


@pytest.mark.parametrize("kind", ["gztar", "zip"])
@pytest.mark.parametrize(("inside", "path"), [("tool-2/usr/bin/a", "usr/bin/a"), ("opt/tool/a", "opt/tool/a")])
def test_a_prebuilt_archive_loses_its_top_directory_unless_the_target_has_it(generate, kind, inside, path):
    write(f"tree/{inside}").chmod(0o755)
    packed = shutil.make_archive("tool", kind, "tree")
    generate(f"apps: {{a: {{source: {packed}, build: none}}}}").expect(0)
    shutil.copytree("tree", RECIPES / "a/files/a-1.0")
    run("do_unpack", "do_install").expect(0)
    assert modes() == {path: 0o755} and promised() == {f"/{path}": ("a", 0o755)}


def test_a_tree_is_taken_as_it_is_with_warnings(generate):
    write_tree("app", {"README": "", "usr/bin/a": "#!/bin/sh\n"})
    generate("apps: {a: {source: app, build: none}}").expect(0, "README becomes /README", "a is not executable")


def test_an_archive_that_cannot_be_read_is_left_to_bitbake(generate):
    write("a.tar.gz", "cut short")
    generate("apps: {a: {source: a.tar.gz, build: none}}").expect(0)
    assert promised() == {}


def test_the_boot_partition_hides_files(generate):
    write_tree(".", {"a": "", "one.wks": "part / --source rootfs\n", "two.wks": "part /boot --source empty\n"})
    body = "files: {/boot/a: a}\n"
    generate(body + "image: {wic: {boot_size: 64M}}").expect(2, "layergen.yaml:5: error: ", "hides /boot/a")
    generate(body + "image: {wic: {wks: two.wks}}").expect(2, "hides /boot/a")
    generate(body, board="kv260").expect(0, "/boot/a is hidden if")
    for rest in ("", "image: {wic: {wks: one.wks}}"):
        assert "/boot" not in generate(body + rest).expect(0).text


def test_links_that_lead_nowhere(generate):
    write("a")
    generate("files: {/opt/a/a: a, /etc/b: {link: a}}").expect(0, "points to /etc/a, which", "did you mean /opt/a/a?")
    generate("files: {/etc/a: {link: b}, /etc/b: {link: /etc/a}}").expect(2, "layergen.yaml:5: error: ", "a loop")
    for link in ("../opt/a/a", "/opt/a", "/dev/null", "/bin/sh", "/usr/bin/lua, rdepends: lua", "/x}}\npackages: x\n#"):
        assert "warning:" not in generate(f"files: {{/opt/a/a: a, /etc/b: {{link: {link}}}}}").expect(0).text


def test_models_are_promised():
    write_tree(".", {"net.onnx": "", "labels": ""})
    archive("zoo.tar.gz", {"b/b.onnx": ""})
    manifest("models: {a: {source: net.onnx, prototxt: labels}, b: {source: zoo.tar.gz}}", board="generic")
    assert promised() == {
        "/usr/share/models/a/a.onnx": ("model-a", 0o644),
        "/usr/share/models/a/a.prototxt": ("model-a", 0o644),
        "/usr/share/models/b": ("model-b", None),
    }
