title: VCK190 Evaluation Kit
extends: versal
dpus: [DPUCVDX8G]
machines: [xilinx-vck190, vck190-versal, versal-vck190-sdt-seg]
device_trees: [versal-vck190-]
cases:
  - when: {flows: [yocto]}
    machine: vck190-versal
  - when: {flows: [yocto], since: 2025.1}
    machine: versal-vck190-sdt-seg
    unverified: the machine's name comes from meta-amd-adaptive-socs, not from a release
  - when: {flows: [edf]}
    firmware_machine: versal-vck190-sdt-seg
