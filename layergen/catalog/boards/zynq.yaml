title: Zynq-7000, on a board of your own
kind: family
extends: amd
elf_machine: EM_ARM
soc: zynq
dpus: [DPUCZDX8G]
devices: xc7z.*
bitstreams: [bit, bin]
machine: zynq-generic
boot_args: [--fsbl, images/linux/zynq_fsbl.elf, --u-boot]
boot_parts: {--fsbl: zynq_fsbl.elf}
boot_loads_fpga: true
bootfiles: [BOOT.BIN, boot.scr, uImage]
cases:
  - when: {flows: [edf]}
    machine: amd-cortexa9thf-neon-common
    # It boots by a script, and not by EFI.
    cmdline: ""
    cmdline_scripts: {u-boot-edf-scr: "edf-linux-*boot.cmd*"}
