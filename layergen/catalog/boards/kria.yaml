title: What all Kria modules share
kind: base
extends: zynqmp
since: 2020.2.2
# A Kria boots from its own flash, so the card holds no BOOT.BIN.
cases:
  - when: {since: 2023.1}
    has_overlay_feature: true
  - when: {flows: [petalinux]}
    bootfiles: [ramdisk.cpio.gz.u-boot, boot.scr, Image, system.dtb]
  - when: {flows: [yocto], since: 2022.2}
    images: [kria-image-full-cmdline, petalinux-image-minimal, core-image-minimal]
  - when: {flows: [edf]}
    firmware_flash: "on the board: sudo xmutil bootfw_update -i boot.bin"
    machine: kria-zynqmp-generic
    images: [kria-image-full-cmdline]
  # amd-edf.conf keeps meta-xilinx's boot script for Kria.
  - when: {flows: [edf], until: 2025.2}
    cmdline_scripts: {}
    cmdline: KERNEL_COMMAND_APPEND
    cmdline_escapes: ":"
    cmdline_in_script: true
  - when: {flows: [edf], since: 2026.1}
    machine: amd-cortexa53-mali-common
    images: [edf-linux-disk-image-kria]
  - when: {flows: [yocto], since: 2026.1}
    images: [core-image-minimal]
