# shellcheck shell=bash
# What the scripts share. Source it; do not run it.

repo=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$repo/build
sanitized=$repo/build-sanitized
for_windows=$repo/build-for-windows

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# install_packages GROUP...: installs what is missing from these groups of packages.txt.
install_packages() {
    local group packages package missing=() as_root=()
    while read -r group packages; do
        [[ " $* " == *" $group "* ]] || continue
        for package in $packages; do
            dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
                grep -qx installed || missing+=("$package")
        done
    done <"$repo/scripts/packages.txt"
    ((${#missing[@]})) || return 0

    if ((EUID)); then
        command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}"
}

# install_from_conda_forge FOLDER ARGUMENT...: for what Debian lacks, unless the folder has it already.
install_from_conda_forge() {
    [[ ! -e $1/complete ]] || return 0
    command -v micromamba >/dev/null || fail "it needs micromamba, to install ${*:2} from conda-forge"
    rm -rf "$1"
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
    touch "$1/complete"
}

# make_debian_root RELEASE FOLDER: a system with only what apt needs. It reaches the mirror as this one does.
make_debian_root() {
    local mirror proxy=${http_proxy:-}
    mirror=$(debian_mirror)
    eval "$(apt-config shell proxy Acquire::http::Proxy)"
    # Every current release installs by the script for sid, even one newer than this debootstrap.
    http_proxy=$proxy unshare --mount debootstrap --variant=minbase "$1" "$2" "$mirror" sid
    apt-config dump Acquire | grep -v ^Acquire::IndexTargets >"$2/etc/apt/apt.conf.d/99host"
    cp /etc/hosts "$2/etc/hosts"
}

debian_mirror() {
    # shellcheck disable=SC2016 # apt expands this, not the shell.
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p | grep . ||
        fail "apt knows no Debian mirror; run apt-get update on a Debian host"
}

# run_in_root FOLDER COMMAND...: in namespaces of its own, so that it leaves no mount or process behind.
run_in_root() {
    # The root must be a mount point, or nothing in it can make a mount namespace of its own.
    # shellcheck disable=SC2016 # The inner shell expands this.
    local enter='mount --rbind "$0" "$0" && mount -t devpts devpts "$0/dev/pts" -o newinstance,ptmxmode=666 &&
        exec chroot "$0" "$@"'
    unshare --pid --fork --mount-proc="$1/proc" sh -c "$enter" "$1" \
        env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin ${http_proxy:+"http_proxy=$http_proxy"} "${@:2}"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    cmake -S "$repo" -B "$@" --log-level=WARNING
}

configure_tests() {
    configure "$build" -DMQLENS_BUILD_PLUGIN=ON -DMQLENS_BUILD_TESTS=ON -DMQLENS_WARNINGS_AS_ERRORS=ON
}

# For compile commands alone. They use this system's libraries, and must see no other of its headers.
configure_for_windows() {
    local headers=$for_windows/headers machine
    install_packages build test windows
    machine=$(g++ -dumpmachine)
    mkdir -p "$headers/openssl"
    ln -sft "$headers" /usr/include/{CLI,fmt,lz4*,lzma*,msgpack*,nlohmann,pugi*,utf8proc.h,xxh*,zconf.h,zlib.h,zstd*} \
        "/usr/include/$machine/curl"
    ln -sft "$headers/openssl" /usr/include/{,"$machine"/}openssl/*
    configure "$for_windows" -DMQLENS_SYSTEM=Windows -DCMAKE_BUILD_TYPE=Syntax \
        -DMQLENS_BUILD_PLUGIN=OFF -DMQLENS_BUILD_COMMAND=ON -DMQLENS_WARNINGS_AS_ERRORS=ON
    sed -i -E "s# -isystem /usr/include[^ ]*##g; s#(command\": \")[^ ]*#\1x86_64-w64-mingw32-g++-posix -isystem $headers#" \
        "$for_windows/compile_commands.json"
}

# build_plugin FOLDER [CMAKE_OPTION...]
build_plugin() {
    configure "$@" -DMQLENS_BUILD_PLUGIN=ON
    cmake --build "$1" --parallel "$(nproc)" --target mqlens_plugin
}

# build_sanitized TARGET...: builds in the folder that the fuzzer and the sanitisers share.
build_sanitized() {
    local flags='-O1 -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS'
    flags+=' -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
    install_packages build sanitize
    # The plugin stays mapped to the end, so that a leak report can name its functions.
    CXX=clang++ configure "$sanitized" -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_FLAGS="$flags" \
        -DCMAKE_MODULE_LINKER_FLAGS=-Wl,-z,nodelete \
        -DMQLENS_BUILD_PLUGIN=ON -DMQLENS_BUILD_TESTS=ON -DMQLENS_BUILD_FUZZER=ON
    cmake --build "$sanitized" --parallel "$(nproc)" --target "$@"
}

# run_tool NAME [ARGUMENT...]: runs tools/NAME.py, which may use the capture writer of the tests.
run_tool() {
    PYTHONPATH=$repo/tests/tshark /usr/bin/python3 "$repo/scripts/tools/$1.py" "${@:2}"
}
