"""Stand-ins for the benchmarks on a board, in the output formats of Vitis AI 3.5 and TensorFlow Lite 2."""

CORE = """        {
            "DPU Arch":"DPUCZDX8G_ISA1_B4096",
            "DPU Frequency (MHz)":300,
            "IP Type":"DPU",
            "cu_idx":0,
            "fingerprint":"%s",
            "name":"DPU Core 0"
        }"""


def xdputil(fingerprint, loaded):
    """It finds its DPU only while the file `loaded` exists."""
    return f"""if [ ! -e {loaded} ]; then
    echo "F0101 00:00:01.000000  900 xrt_bin_stream.cpp:60] Check failed: fd_ > 0 (-1 vs. 0)" >&2
    exit 134
fi
echo "$SLEEP_MS $*" >>{loaded}
if [ "$1" = query ]; then
    cat <<END
{{
    "DPU IP Spec":{{
        "DPU Core Count":1,
        "IP version":"v4.1.0"
    }},
    "kernels":[
{CORE % hex(fingerprint)},
        {{
            "IP Type":"SoftMax",
            "fingerprint":"0x0",
            "name":"SoftMax Core 0"
        }}
    ]
}}
END
    exit
fi
[ "$1" = benchmark ] && [ -f "$2" ] || exit 2
rate="FPS= 79.9688 number_of_frames= 800 time= 10.0039 seconds."
for line in "0% ..." "100% ..." "thread-0 processes 800 frames" "$rate" BYEBYE; do
    echo "I0101 00:00:11.000000   900 performance_test.hpp:94] $line" >&2
done
echo "Test PASS."
"""


def dfx_mgr_client(loaded):
    return f'case $1 in -load*) echo "$2" >{loaded}; echo "$2: loaded to slot 0" ;; *) rm -f {loaded} ;; esac'


def benchmark_model(delegated="Explicitly applied NNAPI delegate, and the model graph will be completely executed"):
    return f"""average=125000
case "$*" in *--use_nnapi=true*) average=1.25e+04; echo "INFO: {delegated} by the delegate." ;; esac
echo "INFO: count=80 first=130000 curr=125000 min=120000 max=130000 avg=$average std=100"
echo "INFO: Inference timings in us: Init: 9, First inference: 130000, Warmup (avg): 127000, Inference (avg): $average"
"""
