version: 1
name: kv260-ml-accel
board: kv260
release: 2020.2.2

overlays:
  # The .bit and the .xclbin are stand-ins: valid headers, no design. Put your own in their place.
  kv260-ml-accel:
    bitstream: overlay/kv260-ml-accel.bit
    devicetree: overlay/kv260-ml-accel.dtsi
    xclbin: overlay/dpu.xclbin

bundles: [vitis-ai, opencv, gstreamer, v4l, xrt, opencl, build-tools, ar1335-camera]
packages: [dnf, parted, e2fsprogs-resize2fs, resize-part]

apps:
  fpga-watch: {source: app}

services:
  fpga-watch: {command: /usr/bin/fpga-watch, overlay: kv260-ml-accel}

# AMD's DenseBox face detector. Unpack it here from the Vitis AI 1.3 model zoo, and give the overlay its `dpu`.
# models:
#   densebox_640_360: {source: densebox_640_360, overlay: kv260-ml-accel}
