title: Versal, on a board of your own
kind: family
extends: amd
elf_machine: EM_AARCH64
soc: versal
dpus: [DPUCVDX8G, DPUCV2DX8G]
bitstreams: [pdi]
loader: dfx-mgr
machine: versal-generic
boot_parts: {--plm: plm.elf, --psmfw: psmfw.elf, --atf: bl31.elf}
bootfiles: [BOOT.BIN, boot.scr, Image]
cases:
  - when: {flows: [edf]}
    machine: amd-cortexa72-common
  # It boots by systemd-boot, whose entry has no variable for further arguments yet.
  - when: {flows: [edf], since: 2025.2, until: 2025.2}
    cmdline_scripts: {systemd-bootconf-edf: edf-linux.conf}
