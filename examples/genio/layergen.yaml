version: 1
name: genio-nnapi
board: genio-350-evk
release: kirkstone

variants:
  cpu: {nnapi: {hal: cpu}}
  armnn: {nnapi: {hal: armnn, cts: true}}
  xtensa: {nnapi: {hal: xtensa, nda: true}}
