title: Pumpkin i350
extends: genio-nnapi
soc: mt8365
machine: i350-pumpkin
machines: [i350-pumpkin, mt8365-pumpkin]
