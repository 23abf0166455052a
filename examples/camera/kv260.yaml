include: [product.yaml]
name: camera-kv260
board: kv260
release: 2026.1
flow: edf
system:
  users: {amd-edf: {remove: true}}
  # EDF names the port after its alias in the device tree.
  network:
    end0: {address: 192.0.2.10/24, gateway: &router 192.0.2.1, dns: [*router]}
variants:
  production:
    # AMD's packagegroups depend on debug servers. 'layergen check' names these lines.
    conf:
      remove:
        RDEPENDS:packagegroup-core-tools-debug: gdbserver
        RDEPENDS:packagegroup-xilinx-jupyter: start-jupyter
