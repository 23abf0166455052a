"""A model of a device with two slots, in place of QEMU. It keeps its boot state on the real disk.

tests/vendor/test_updates.py has the same cases with a real boot loader, Linux and RAUC.
"""

from layergen.boot.qemu import Exited
from layergen.boot.updates.device import Device
from layergen.formats import boot_state
from tests.support.disks import write_state

ATTEMPTS = 3


class ModelDevice(Device):
    faults = ()
    """The mechanisms that are broken."""
    boots = 0

    def _start_qemu(self):
        self.cut_power()
        type(self).boots += 1
        state = boot_state.read_state(self.disk)
        if "one copy" in self.faults and not boot_state.parse_copy(self._first_copy()):
            state = boot_state.BootState("A", ATTEMPTS, 0)
        slot = next((slot for slot, left in state.attempts_left.items() if left), state.first)
        write_state(self.disk, state)
        if "no counter" not in self.faults:
            self._store(slot, max(state.attempts_left[slot] - 1, 0))
        if not any(self.read(f"slot-{slot.lower()}")[:2048]):
            raise Exited("reset")
        self.slot = slot

    def start(self, drop_ins=None):
        self._console, self.is_good = self, not drop_ins or "always good" in self.faults
        self.is_good &= "never good" not in self.faults
        if self.is_good:
            self._store(self.slot, ATTEMPTS)

    def shut_down(self):
        self.cut_power()

    end_init = shut_down

    def wait_for_reset(self, complaint, seconds):
        self.cut_power()

    def run(self, script, seconds):
        status, output = self._answer(script)
        return f"status={status}\n{output}".encode()

    def _answer(self, script):
        other = "B" if self.slot == "A" else "A"
        if "was not marked good" in script:
            return (0, "12000000\n") if self.is_good else (1, f"slot {self.slot} was not marked good\n")
        if "kill -STOP" in script:
            self._store(other, ATTEMPTS if "not marked bad" in self.faults else None)
        elif "did not install the bundle" in script:
            if "wrong keyring" in self.faults:
                return 1, "RAUC did not install the bundle\n"
            self.write(f"slot-{other.lower()}", 0, b"a file system")
            self._store(other, ATTEMPTS, first=other)
        elif "rauc status mark-good &&" in script:
            self._store(self.slot, ATTEMPTS)
        elif "mark-active" in script:
            self._store(other, ATTEMPTS, first=other)
        elif "cat /etc/machine-id" in script:
            return 0, self.slot if "new identity" in self.faults else "1234"
        elif "md5sum" in script:
            return 0, f"{self.slot if 'new identity' in self.faults else 'c0ffee'}  /var/lib/dropbear/rsa_key\n"
        elif ".layergen-update" in script:
            is_lost = "lost data" in self.faults and self.slot == "B"
            return 0, "root:root /var/lib/rauc\n" + ("" if is_lost else "root:root /data\n")
        return 0, ""

    def _first_copy(self):
        return self.read("boot-state")[boot_state.COPY_SECTORS[0] * 512 :][:512]

    def _store(self, slot, left, **changes):
        write_state(self.disk, boot_state.read_state(self.disk)._replace(**{slot.lower(): left}, **changes))
