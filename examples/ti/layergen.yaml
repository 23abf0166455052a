version: 1
name: tda4vm-vision
board: sk-tda4vm
release: scarthgap

bundles: [tidl, gstreamer, v4l]

kernel:
  config: {USB_VIDEO_CLASS: m}

files:
  /etc/profile.d/models.sh: models.sh
