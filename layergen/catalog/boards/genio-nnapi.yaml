title: What the i350 and the i500 share
kind: base
extends: genio
since: honister
lacks_nnapi: ""
accelerator: nnapi
delegate: [--use_nnapi=true]
cases:
  - when: {until: honister}
    unverified: NNAPI first appeared there, and was seen complete only on kirkstone
  - when: {since: langdale}
    lacks_nnapi: it is there on kirkstone (IoT Yocto v22.1 to v24.0); on later series use TensorFlow Lite's delegates
