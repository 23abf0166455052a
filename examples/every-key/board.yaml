title: A made-up board that has both an FPGA and NNAPI, so that one manifest can use every key
extends: zynqmp
lacks_nnapi: ""
