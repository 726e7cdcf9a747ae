# shellcheck shell=bash
# Shared by the scripts in this folder: installs what a fresh Debian or Ubuntu machine lacks.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=$PWD/build

# shellcheck disable=SC2034 # used by the scripts that read this one
BUILD_PACKAGES=(ca-certificates gcc g++ make cmake ninja-build pkg-config python3 python3-venv
    libzydis-dev libglib2.0-dev libjansson-dev libdw-dev)

# NVIDIA's own packages, for a machine with no CUDA toolkit.
COMPILER_WHEELS=('nvidia-cuda-nvcc==13.0.*' 'nvidia-cuda-crt==13.0.*' 'nvidia-nvvm==13.0.*'
    'nvidia-cuda-runtime==13.0.*' 'nvidia-cuda-cccl==13.0.*' 'nvidia-cuda-culibos==13.0.*')

need_packages() {
    local missing=() package sudo=()

    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so make sure that it has the likes of: $*" >&2
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing ${missing[*]}"
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs Python packages into build/venv.
venv_pip() {
    [[ -x $build/venv/bin/pip ]] || python3 -m venv "$build/venv"
    "$build/venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# The wheels have no unversioned names to link with, and no stub of the driver.
complete_toolkit() {
    local library

    ln -sfn lib "$1/lib64"
    for library in "$1"/lib/*.so.*; do
        ln -sf "${library##*/}" "${library%%.so.*}.so"
    done
    mkdir -p "$1/lib/stubs"
    awk 'NR > 1 && !seen[$1]++ { print "int " $1 "(void) { return 34; }" }' \
        catalog/imported/driver.symbols.tsv |
        cc -shared -x c - -Wl,-soname,libcuda.so.1 -o "$1/lib/stubs/libcuda.so"
}

# need_toolkit "HEADER..." WHEEL...: sets CUDACXX to an nvcc that finds those headers, which is the
# machine's own if it does, and otherwise one that it installs into build/toolkit.
need_toolkit() {
    local headers toolkit=$build/toolkit/nvidia/cu13

    read -ra headers <<<"$1"
    shift
    for CUDACXX in "${CUDACXX:-}" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc "$toolkit/bin/nvcc" ""; do
        [[ -x $CUDACXX ]] && "$CUDACXX" -E -x cu /dev/null "${headers[@]/#/-include=}" &>/dev/null && break
    done
    if [[ -z $CUDACXX ]]; then
        echo "No CUDA toolkit has ${headers[*]}, so getting NVIDIA's packages into build/toolkit"
        venv_pip --upgrade --no-deps --target "$build/toolkit" "${COMPILER_WHEELS[@]}" "$@"
        for part in "$build"/toolkit/nvidia/{nccl,cudnn}; do
            [[ ! -d $part ]] || cp -rl "$part"/{include,lib} "$toolkit"
        done
        complete_toolkit "$toolkit"
        CUDACXX=$toolkit/bin/nvcc
    fi
    export CUDACXX
}

# configure SOURCE FOLDER FLAG...
configure() {
    local generator=(-G Ninja)

    [[ ! -f $2/CMakeCache.txt ]] || generator=()
    cmake -S "$1" -B "$2" "${generator[@]}" --log-level=WARNING "${@:3}" >/dev/null
}

# compile FOLDER FLAG...: shows the output only if it fails.
compile() {
    cmake --build "$@" --parallel "$(nproc)" &>"$1/build.log" || { cat "$1/build.log" >&2 && exit 1; }
}
