version: 1
name: sample
board: kv260
packages: [nano]
