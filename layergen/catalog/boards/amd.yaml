title: What all AMD boards share
kind: base
releases: amd
flows: [petalinux, yocto, edf]
# The newest release for which every fact in the catalog was checked against AMD's layers.
default_release: 2023.2
images: [petalinux-image-minimal, core-image-minimal]
boot_args: [--u-boot]
cases:
  - when: {flows: [petalinux]}
    images: [petalinux-image-minimal]
  - when: {flows: [edf]}
    images: [edf-linux-disk-image]
    unverified: EDF's machine and image names come from its build notes
