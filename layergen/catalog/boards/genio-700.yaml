title: Genio 700 EVK
extends: genio-neuropilot
soc: mt8188
machine: genio-700-evk
machines: [genio-700-evk, mt8390-evk]
