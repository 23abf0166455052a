title: What the Genio 510, 700 and 1200 share
kind: base
extends: genio
lacks_nnapi: "its accelerator runs through NeuroPilot: write 'bundles: [neuropilot]'"
