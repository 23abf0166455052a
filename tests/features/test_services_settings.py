"""Jobs, requirements, groups, state, the watchdog and init scripts: bad input, `check` and the inspection."""

from dataclasses import replace

import pytest

import layergen
from layergen.resolved import verify
from tests.support.cli import manifest, write
from tests.support.effects import assert_marked, generated, inspect_marked, lint_marked, refusal
from tests.support.images import Link, Node, program
from tests.support.resolving import verified
from tests.support.rootfs import INIT, UNITS, started

CLASSES = {"classes/systemd.bbclass": "", "classes/update-rc.d.bbclass": "", "classes/packagegroup.bbclass": ""}
LEGACY = "#!/bin/sh\n. /etc/init.d/functions\ncase $1 in start) ;; status) ;; esac\n"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("schedule: '25:00'", "between 0 and 23"),
        ("schedule: '*/5 * * * *'", "cron's syntax"),
        ("schedule: '02-30'", "would never run"),
        ("watchdog: 0", "one second or more"),
        ("watchdog: 3 weeks", "whole seconds"),
        ("watchdog: 1.5", "whole seconds"),
        ("watchdog: 500ms", "whole seconds"),
        ("schedule: daily 02:30", "a time alone"),
        ("type: forking", "does not generate"),
        ("working_directory: /opt/../a", "not an absolute path"),
        ("working_directory: '/opt/$(a)'", "not an absolute path"),
        ("early: true", "only for a service with an 'init_script'"),
        ("init_script: layergen.yaml", "no effect together with 'init_script'"),
    ],
)
def test_a_bad_value_is_refused_at_its_line(keys, said):
    [finding] = refusal(f"services:\n  a: {{command: sleep 1, {keys}}}")
    assert said in finding.message and finding.location.line == 6


@pytest.mark.parametrize(
    ("cron", "hint"),
    [
        ("30 2 * * *", "write '02:30'"),
        ("*/5 * * * *", "write '*:0/5'"),
        ("0 8-18/2 * * 1-5", "write 'Mon..Fri 8..18/2:00'"),
        ("0 0 */2 6 *", "write '*-06-1/2 00:00'"),
        ("0 0 * * SAT,7", "write 'Sat,Sun 00:00'"),
        ("@daily", "write 'daily'"),
        ("@weekly", "write 'Sun'"),
        ("@reboot", "oneshot"),
        ("0 0 1 * 1", "systemd.time"),
        ("0 2 * JAN *", "systemd.time"),
        ("0 0 2 * * ?", "systemd.time"),
    ],
)
def test_a_cron_schedule_is_translated_where_that_is_exact(cron, hint):
    [finding] = refusal(f"services: {{a: {{command: sleep 1, schedule: '{cron}'}}}}")
    assert "cron's syntax" in finding.message and hint in finding.hint


@pytest.mark.parametrize("span", ["90", "90 seconds", "1min 30s", "1m30s"])
def test_the_watchdog_takes_systemds_time_spans(span):
    target = layergen.load(manifest(f"services: {{a: {{command: sleep 1, watchdog: {span}}}}}"))
    assert target.manifest.services["a"].watchdog == 90


@pytest.mark.parametrize("schedule", ["*:0/15", "*-*-01 12:00", "@daily"])
def test_an_unquoted_schedule_asks_for_quotes(schedule):
    [finding] = refusal(f"services:\n  a:\n    schedule: {schedule}")
    assert finding.hint == f"put a value that starts with '{schedule[0]}' in quotes"


def test_a_required_mount_keeps_its_escapes():
    body = "system: {init: systemd}\nservices: {a: {command: sleep 1, requires: [mnt-my\\x2ddata.mount]}}"
    assert "\nRequires=mnt-my\\x2ddata.mount\n" in generated(body)["a.service"]


def test_keys_that_contradict_each_other():
    lint_marked(
        """
system: {init: systemd}
services:
  s1: {command: sleep 1, schedule: daily, type: simple}  # error(a job)
  s2: {command: sleep 1, schedule: daily, restart: on-failure}  # error(next time)
  s3: {command: sleep 1, type: oneshot, restart: always}  # error(runs once)
  s4: {command: sleep 1, type: oneshot, watchdog: 5s}  # error(not for a job)
  s5: {command: sleep 1, restart: no, watchdog: 5s}  # error(only kill)
  s6: {command: sleep 1, groups: [video]}  # error(root)
  s7: {command: sleep 1, user: cam, groups: [vidoe]}  # error('video')
  s8: {command: sleep 1, state: true, environment: {STATE_DIRECTORY: /a}}  # error(/var/lib/s8)
  s9: {command: sleep 1, requires: [s1]}  # error(has a schedule)
  provision: {command: sleep 1, type: oneshot, restart: on-failure, requires: [provision]}  # error('requires')
  typo: {command: sleep 1, requires: [provisoin, dbus]}  # warning('provision')
  legacy: {init_script: plain.sh}  # error(#!)
""",
        {"plain.sh": "echo\n"},
    )


SYSV_LIMITS = """
services:
  s1: {command: sleep 1, watchdog: 5s}  # MARK(watchdog)
  s2: {command: sleep 1, schedule: "*:*:30"}  # MARK(seconds)
  s3: {command: sleep 1, requires: [data.mount, network-online]}  # MARK(data.mount)
  s4: {init_script: legacy.sh, requires: [s1]}  # MARK(init script)
  s5: {command: sleep 1, schedule: daily, requires: [s1]}
"""


@pytest.mark.parametrize(
    ("system", "mark"), [("{init: sysvinit}", "error"), ("{}", "warning"), ("{init: systemd}", "")]
)
def test_lint_says_what_sysv_init_cannot_do(system, mark):
    lint_marked(f"system: {system}{SYSV_LIMITS.replace('MARK', mark)}", {"legacy.sh": LEGACY})


def test_an_installed_unit_file_needs_systemd():
    body = "system: {init: sysvinit}\nservices:\n  s1: {unit: a.service}  # error(unit file)\n"
    body += "  s2: {unit: a.service, install: false}"
    lint_marked(body, {"a.service": "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n"})


@pytest.mark.parametrize(("init", "mark"), [("sysvinit", "error"), ("systemd", "")])
def test_check_says_it_for_the_init_system_that_bitbake_resolves(init, mark):
    write("legacy.sh", LEGACY)
    manifest(f"image: {{base: vendor-image}}{SYSV_LIMITS.replace('MARK', mark)}", board="qemuarm64")
    verification = verified(CLASSES, distro=f'VIRTUAL-RUNTIME_init_manager = "{init}"\n')
    assert_marked(verification.findings)
    assert ("cronie" in verification.installed) == (init == "sysvinit")
    assert "initd-functions" in verification.installed


@pytest.mark.parametrize(("init", "mark"), [("sysvinit", "error(does not install cronie)"), ("systemd", "")])
def test_a_job_needs_cronie_only_without_systemd(init, mark):
    body = f"""
    image: {{base: vendor-image}}
    services:
      job: {{command: sleep 1, schedule: daily}}  # {mark}
      absent: {{command: sleep 1, schedule: daily, install: false}}
      client: {{command: sleep 1, requires: [server, dbus]}}
      server: {{command: sleep 1}}
    """
    manifest(body, board="qemuarm64")
    distro = f'VIRTUAL-RUNTIME_init_manager = "{init}"\nRDEPENDS:${{PN}}:remove = "cronie"\n'
    verification = verified(CLASSES, distro=distro)
    assert_marked(verification.findings)
    assert "3 services" in verification.checked
    assert [each.split()[1] for each in verification.unchecked if " exists" in each] == ["dbus.service"]


def test_cronie_is_not_missed_without_bitbakes_cache():
    manifest("image: {base: vendor-image}\nservices: {job: {command: sleep 1, schedule: daily}}", board="qemuarm64")
    full = verified(CLASSES, distro='VIRTUAL-RUNTIME_init_manager = "sysvinit"\n')
    verification = verify(full.target, full.layer, replace(full.resolution, parsed={}))
    assert verification.findings == [] and "1 service" in verification.checked


SERVICES = """
services:
  store: {command: camd, type: oneshot}  # <store>
  camd:
    command: camd
    user: daemon
    groups: [video]  # <groups>
    requires: [store, broker]  # <requires>
    working_directory: /opt/cam  # <directory>
    state: true  # <state>
    WATCHDOG  # <watchdog>
  backup: {command: camd, schedule: "02:30"}  # <schedule>
"""
DROP_IN = "/etc/systemd/system/camd.service.d/a.conf"


def built(body, init):
    """A rootfs with the generated files, as the recipes install them."""
    files = generated(body)
    rootfs = INIT[init] | {"/usr/bin/camd": program("a"), "/opt/cam": Node(None, 0o755)}
    rootfs |= {"/etc/passwd": "daemon:x:1:1::/:/bin/sh\n", "/etc/group": "daemon:x:1:\nvideo:x:44:daemon\n"}
    for name in ("store", "camd", "broker", "crond", "demo-directories"):
        rootfs |= started(name, init)
    if init == "sysvinit":
        rootfs |= {f"/etc/init.d/{name}": files[f"{name}.init"] for name in ("store", "camd", "backup")}
        return rootfs | {"/etc/cron.d/backup": files["backup.cron"]}
    for unit in ("store.service", "camd.service", "backup.service", "backup.timer"):
        rootfs[f"{UNITS}/{unit}"] = files[unit]
    return rootfs | {"/etc/systemd/system/timers.target.wants/backup.timer": Link(f"{UNITS}/backup.timer")}


@pytest.mark.parametrize(
    ("init", "damage", "marks"),
    [
        ("systemd", {}, {}),
        ("sysvinit", {}, {}),
        (
            "systemd",
            {
                DROP_IN: "[Service]\nWorkingDirectory=/\nEnvironment=\nWatchdogSec=0\nSupplementaryGroups=\n",
                f"{UNITS}/store.service": "[Service]\nExecStart=camd\n",
                f"{UNITS}/broker.service": None,
                f"{UNITS}/backup.timer": "[Timer]\nOnCalendar=daily\n",
            },
            {"store": "Type=", "groups": "lacks", "requires": "no unit broker", "directory": "lacks"}
            | {"state": "STATE_DIRECTORY", "watchdog": "WatchdogSec=0", "schedule": "'daily'"},
        ),
        (
            "systemd",
            {
                f"{UNITS}/broker.service": Link("/dev/null"),
                "/etc/systemd/system/timers.target.wants/backup.timer": None,
                "/opt/cam": Node(None, 0o700),
                "/etc/group": "daemon:x:1:\n",
            },
            {"requires": "masked", "schedule": "never runs", "directory": "0700", "groups": "no group"},
        ),
        (
            "sysvinit",
            {"/etc/init.d/broker": None, "/etc/rc5.d/S01crond": None, "/opt/cam": None, "/etc/group": "video:x:44:\n"},
            {"requires": "/etc/init.d/broker", "schedule": "crond", "directory": "no directory", "groups": "member"},
        ),
        (
            "sysvinit",
            {"/etc/init.d/camd": "require broker \n", "/etc/cron.d/backup": ""},
            {"requires": "require store", "directory": "cd /opt/cam", "state": "STATE_DIR", "schedule": "cron.d"},
        ),
    ],
)
def test_the_inspection_finds_each_broken_key(init, damage, marks):
    body = SERVICES.replace("WATCHDOG", "watchdog: 30s" if init == "systemd" else "install: true")
    for key, text in marks.items():
        body = body.replace(f"<{key}>", f"error({text})")
    inspect_marked(body, built(body, init) | damage)


def test_services_stop_in_the_reverse_order_and_a_job_has_no_start_link():
    files = generated(SERVICES.replace("WATCHDOG", "watchdog: 2min"))
    assert '"defaults 98 11"' in files["store_1.0.bb"] and '"defaults 99 10"' in files["camd_1.0.bb"]
    assert '"stop 10 0 1 6 ."' in files["backup_1.0.bb"] and "[Install]" not in files["backup.service"]
    assert 'RDEPENDS:${PN} += "store"' in files["camd_1.0.bb"] and "WatchdogSec=120" in files["camd.service"]
    assert "-G video daemon" in files["layergen-demo-users.bbclass"]
