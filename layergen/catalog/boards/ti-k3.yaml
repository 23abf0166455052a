title: What TI's edge-AI starter kits share
kind: base
flows: [yocto]
since: kirkstone
default_release: scarthgap
bsp: meta-ti and, for TIDL, meta-edgeai, at https://git.ti.com
elf_machine: EM_AARCH64
images: [tisdk-edgeai-image, tisdk-default-image, core-image-minimal]
accelerator: tidl
delegate:
  - --external_delegate_path=/usr/lib/libtidl_tfl_delegate.so
  - --external_delegate_options=artifacts_folder:{model}/artifacts
models: /opt/model_zoo
kernel: linux-ti-staging
kernel_fragments: KERNEL_CONFIG_FRAGMENTS
uboot: u-boot-ti-staging
# The R5 boot loader is built in the multiconfig k3r5, and images are deployed outside TMPDIR.
boot_overlays: {}
uenv: tisdk-uenv
has_own_multiconfigs: true
variant_conf: {TI_COMMON_DEPLOY: "${TOPDIR}/deploy-ti-{name}"}
