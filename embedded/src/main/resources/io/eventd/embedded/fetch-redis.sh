#!/bin/sh
# Installs a working DIRECTORY/redis-server, from the first package manager that can supply one.
# Packages are unpacked rather than installed, so nothing needs root and no system service starts.
set -u
cache_directory=$1
files=$cache_directory/files

# Writes the launcher for an executable, and fails if the executable does not run.
install_launcher() {
    cat >"$cache_directory/redis-server" <<'LAUNCHER'
#!/bin/sh
files=${0%/*}/files
for libraries in "$files"/usr/lib/*-linux-* "$files"/usr/lib64; do
    [ -d "$libraries" ] && export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
exec "$files/redis-server" "$@"
LAUNCHER
    chmod +x "$cache_directory/redis-server" && ln -s "$1" "$files/redis-server" && "$cache_directory/redis-server" --version
}

# Runs apt with private package lists, since the system's may be absent or stale and only root can update them.
run_private_apt() {
    apt-get -q -o Dir::State::Lists="$files/lists" -o Dir::Cache="$files/apt" -o Debug::NoLocking=1 "$@"
}

fetch_from_apt() {
    mkdir -p "$files/lists/partial" "$files/apt/archives/partial" && run_private_apt update || return
    # redis-tools contains the server binary, which selects its mode by the name that it is invoked with.
    packages=$(run_private_apt --simulate --no-install-recommends install redis-tools | sed -n 's/^Inst \([^ ]*\).*/\1/p')
    # shellcheck disable=SC2086
    run_private_apt download redis-tools $packages || return
    for package in ./*.deb; do
        dpkg-deb -x "$package" "$files" || return
    done
    rm -rf ./*.deb "$files/lists" "$files/apt"
    install_launcher "$files/usr/bin/redis-check-rdb"
}

fetch_from_dnf() {
    dnf download --resolve valkey || dnf download --resolve redis || return
    for package in ./*.rpm; do
        rpm2cpio "$package" | cpio -idm || return
    done
    [ -e usr/bin/valkey-server ] && install_launcher "$files/usr/bin/valkey-server" || install_launcher "$files/usr/bin/redis-server"
}

fetch_from_brew() {
    brew install redis && install_launcher "$(brew --prefix redis)/bin/redis-server"
}

fetch_from_conda_forge() {
    "$1" create --yes --prefix "$files/conda" --override-channels --channel conda-forge redis-server &&
        install_launcher "$files/conda/bin/redis-server"
}

for tool in apt-get dnf brew micromamba mamba conda; do
    if ! command -v "$tool" >/dev/null; then
        echo "$tool is not on the PATH"
        continue
    fi
    echo "Trying $tool"
    cd "$cache_directory" && rm -rf "$files" && mkdir "$files" && cd "$files" || exit
    case $tool in
        apt-get) fetch_from_apt ;;
        dnf) fetch_from_dnf ;;
        brew) fetch_from_brew ;;
        *) fetch_from_conda_forge "$tool" ;;
    esac && echo "$tool" >"$cache_directory/origin" && exit
done
rm -f "$cache_directory/redis-server"
exit 1
