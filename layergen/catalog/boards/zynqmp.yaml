title: Zynq UltraScale+ MPSoC, on a board of your own
kind: family
extends: amd
elf_machine: EM_AARCH64
soc: zynqmp
dpus: [DPUCZDX8G]
devices: x[acq](zu|k2).*
bitstreams: [bit, bin]
loader: dfx-mgr
machine: zynqmp-generic
boot_parts: {--fsbl: zynqmp_fsbl.elf, --pmufw: pmufw.elf, --atf: bl31.elf}
boot_loads_fpga: true
bootfiles: [BOOT.BIN, boot.scr, Image]
cases:
  - when: {flows: [edf]}
    machine: amd-cortexa53-common
  - when: {flows: [edf], until: 2025.2}
    cmdline_scripts: {u-boot-edf-scr: "edf-linux-*boot.cmd*"}
  - when: {until: 2020.2}
    loader: ""
proofs:
  - when: {flows: [petalinux], since: 2024.1, until: 2024.1}
    level: built
    by: PetaLinux's own scripts, to an inspected SD image for qemuarm64
  - when: {flows: [petalinux], since: 2025.2, until: 2025.2}
    level: built
    by: PetaLinux's own scripts, to an inspected SD image for qemuarm64
