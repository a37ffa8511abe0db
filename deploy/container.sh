#!/bin/sh
# The image's entry point. It needs only /tmp to be writable.
set -eu

image_cache=/opt/risklab/kernels
export NUMBA_CACHE_DIR=/tmp/kernels
# By default numba compiles for the host processor, and recompiles on any other.
# One fixed level, AVX2, lets every x86 server of the last decade use the image's kernels.
export NUMBA_CPU_NAME=generic NUMBA_CPU_FEATURES=
if grep -qw avx2 /proc/cpuinfo && grep -qw fma /proc/cpuinfo && grep -qw bmi2 /proc/cpuinfo; then
    NUMBA_CPU_NAME=x86-64-v3
fi

compile_kernels() {
    python -c "from risklab.server.pools import compile_kernels; compile_kernels()"
}

case "$1" in
compile)
    NUMBA_CACHE_DIR=$image_cache
    compile_kernels
    [ $NUMBA_CPU_NAME = generic ] || (NUMBA_CPU_NAME=generic && compile_kernels)
    chmod -R a+rX $image_cache
    ;;
health)
    exec python -c "
import http.client, os, sys
prefix = os.environ['URL_PREFIX'].strip('/')
server = http.client.HTTPConnection('127.0.0.1', os.environ['PORT'], timeout=8)
try:
    server.request('GET', f'/{prefix}/_stcore/health'.replace('//', '/'))
    sys.exit(server.getresponse().read() != b'ok')
except OSError as error:
    sys.exit(str(error))"
    ;;
*)
    # numba reads a cache only from a writable directory.
    mkdir -p $NUMBA_CACHE_DIR && cp -r $image_cache/. $NUMBA_CACHE_DIR
    [ "$1" = serve ] || exec "$@"
    compile_kernels # the port opens only after any missing kernels are compiled
    export STREAMLIT_SERVER_BASE_URL_PATH="$URL_PREFIX"
    exec risklab --host "$HOST" --port "$PORT" --no-browser
    ;;
esac
