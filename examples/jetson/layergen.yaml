version: 1
name: orin-cuda
board: jetson-orin-nano
release: scarthgap

apps:
  vector-add: {source: vector-add, cuda: true}

kernel:
  cmdline: quiet
