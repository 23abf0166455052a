include: [product.yaml]
name: camera-genio
board: genio-700
release: kirkstone
image: {base: rity-bsp-image}
system:
  network:
    eth0: {address: 192.0.2.10/24, gateway: &router 192.0.2.1, dns: [*router]}
variants:
  production:
    # MediaTek's packagegroup depends on a debug server. 'layergen check' names this line.
    conf:
      remove:
        RDEPENDS:packagegroup-rity-tools: android-tools-adbd
