# docs/yolo.md is the guide to this example.
version: 1
name: kv260-yolo
board: kv260
release: 2023.2

overlays:
  # The .bit and the .xclbin are stand-ins: valid headers, no design. Put your own in their place.
  dpu-b4096:
    bitstream: ../kv260/overlay/kv260-ml-accel.bit
    devicetree: ../kv260/overlay/kv260-ml-accel.dtsi
    xclbin: ../kv260/overlay/dpu.xclbin
    dpu: model/arch.json

models:
  # A stand-in too: it has the fingerprint and the tensors, and no code. vai_c_xir writes the real one.
  yolo: {source: model/yolo.xmodel}

bundles: [vitis-ai, xrt]

files:
  /usr/bin/yolo-detect: {source: app/yolo_detect.py, rdepends: [python3-numpy, python3-opencv, vart, xir]}

services:
  yolo-detect:
    command: /usr/bin/yolo-detect /usr/share/vitis_ai_library/models/yolo/yolo.xmodel /dev/video0
    overlay: dpu-b4096

image:
  features: [ssh-server-openssh]
