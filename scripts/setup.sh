# shellcheck shell=bash
# Shared by the scripts in this folder: installs what a fresh Debian or Ubuntu machine lacks.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=$PWD/build

# shellcheck disable=SC2034 # used by the scripts that read this one
BUILD_PACKAGES=(ca-certificates gcc g++ make ninja-build pkg-config python3 python3-venv
    libzydis-dev libglib2.0-dev libjansson-dev libdw-dev libzstd-dev liblz4-dev libblis-serial-dev)

# NVIDIA's own packages, for a machine with no CUDA toolkit.
COMPILER_WHEELS=(nvidia-cuda-{nvcc,crt,runtime,cccl,culibos} nvidia-nvvm)
# shellcheck disable=SC2034
LIBRARY_WHEELS=(nvidia-{cublas,curand,cusparse,cusolver,cufft,nvjitlink,nccl-cu13,cudnn-cu13}
    nvidia-cuda-{nvrtc,profiler-api})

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

# Puts the latest release of Python packages in build/venv, and that first on the PATH.
need_python_packages() {
    venv_pip --upgrade "$@"
    PATH=$build/venv/bin:$PATH
}

is_at_least() {
    printf '%s\n' "$2" "$1" | sort --check=quiet --version-sort
}

# need_gcc VERSION: gets conda-forge's build into build/gccVERSION, whose bin/gcc and bin/g++ use
# this system's headers and libraries.
need_gcc() {
    local prefix=$build/gcc$1 name

    [[ ! -x $prefix/bin/g++ ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "This needs GCC $1: install it and set CC and CXX, or install micromamba to get it" >&2
        exit 1
    fi
    echo "Getting GCC $1 into build/gcc$1"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
        "gxx_impl_linux-64=$1" >/dev/null
    for name in gcc g++; do
        printf '#!/bin/sh\nexec "%s" --sysroot=/ %s "$@"\n' \
            "$prefix/bin/x86_64-conda-linux-gnu-$name" \
            "-idirafter /usr/include/x86_64-linux-gnu -B/usr/lib/x86_64-linux-gnu \
-Wl,-rpath-link,/usr/lib/x86_64-linux-gnu" >"$prefix/bin/$name"
        chmod +x "$prefix/bin/$name"
    done
}

# Installs Debian's packages, and a CMake and a compiler if those of this machine are too old.
need_build_tools() {
    need_packages "${BUILD_PACKAGES[@]}" "$@"
    is_at_least "$(cmake --version 2>/dev/null | grep -om1 '[0-9.]\+')" 4.4 ||
        need_python_packages cmake
    if ! is_at_least "$("${CC:-cc}" -dumpversion)" 13; then
        need_gcc 16
        export CC=$build/gcc16/bin/gcc CXX=$build/gcc16/bin/g++
    fi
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

# get_toolkit FOLDER WHEEL...: makes FOLDER/nvidia/cu13 a toolkit, from NVIDIA's latest packages.
get_toolkit() {
    local part

    venv_pip --upgrade --no-deps --target "$1" "${COMPILER_WHEELS[@]}" "${@:2}"
    for part in "$1"/nvidia/{nccl,cudnn}; do
        [[ ! -d $part ]] || cp -rl "$part"/{include,lib} "$1/nvidia/cu13"
    done
    complete_toolkit "$1/nvidia/cu13"
}

# get_release FOLDER 12.9|13.0|latest: makes FOLDER/root a toolkit with every library.
get_release() {
    local parts=cublas,cudart,cufft,curand,cusolver,cusparse,nvrtc,nvjitlink

    if [[ $2 == latest ]]; then
        get_toolkit "$1" "${LIBRARY_WHEELS[@]}"
        ln -sfn nvidia/cu13 "$1/root"
        return
    fi
    # NVIDIA's own list of what belongs to a release; NCCL and cuDNN are released apart.
    venv_pip --target "$1" "cuda-toolkit[$parts,nvcc,cccl,profiler$([[ $2 == 12* ]] || echo ,crt,nvvm,culibos)]==$2.*"
    venv_pip --upgrade --no-deps --target "$1/more" "nvidia-nccl-cu${2%.*}==2.28.*" "nvidia-cudnn-cu${2%.*}==9.14.*"
    mkdir -p "$1/root"
    find "$1"/{.,more}/nvidia -mindepth 2 -maxdepth 2 -type d ! -name __pycache__ \
        -exec cp -rl --no-clobber -t "$1/root" {} +
    complete_toolkit "$1/root"
}

# need_toolkit "HEADER..." WHEEL...: sets CUDACXX to an nvcc that finds those headers, which is the
# machine's own if it does, and otherwise one that it installs into build/toolkit.
need_toolkit() {
    local headers toolkit=$build/toolkit/nvidia/cu13

    read -ra headers <<<"$1"
    shift
    for CUDACXX in "${CUDACXX:-}" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc "$toolkit/bin/nvcc" ""; do
        [[ -x $CUDACXX ]] && "$CUDACXX" -allow-unsupported-compiler -E -x cu /dev/null \
            "${headers[@]/#/-include=}" &>/dev/null && break
    done
    if [[ -z $CUDACXX ]]; then
        echo "No CUDA toolkit has ${headers[*]}, so getting NVIDIA's packages into build/toolkit"
        get_toolkit "$build/toolkit" "$@"
        CUDACXX=$toolkit/bin/nvcc
    fi
    export CUDACXX
    # Each nvcc refuses the compilers that came after it.
    if ! "$CUDACXX" -E -x cu /dev/null &>/dev/null; then
        need_gcc 13
        export NVCC_CCBIN=$build/gcc13/bin/g++
    fi
}

# configure SOURCE FOLDER FLAG...
configure() {
    local generator=(-G Ninja)

    [[ ! -f $2/CMakeCache.txt ]] || generator=()
    cmake -S "$1" -B "$2" "${generator[@]}" --log-level=WARNING "${@:3}" >/dev/null
}

# compile FOLDER FLAG...: shows the output only if it fails or warns.
compile() {
    cmake --build "$@" --parallel "$(nproc)" &>"$1/build.log" || { cat "$1/build.log" >&2 && exit 1; }
    ! grep -q 'warning' "$1/build.log" || cat "$1/build.log" >&2
}
