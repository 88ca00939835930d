# shellcheck shell=bash
# Finds or installs the programs that the build needs.

tools=${OCHRE_TOOLS:-$PWD/.tools}
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

say() { printf 'dev: %s\n' "$*" >&2; }

fail() {
    say "$*"
    exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# conda_install FOLDER PACKAGE...: installs into $tools/FOLDER, unless that is there. Fails if it cannot.
conda_install() {
    local prefix=$tools/$1 conda
    shift
    [[ -f $prefix/.complete ]] && return
    conda=$(find_conda) || return
    say "installing $* from conda-forge into $prefix"
    mkdir -p "$tools"
    # An interrupted installation leaves a folder that conda would refuse.
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 &&
        touch "$prefix/.complete"
}

need_conda_package() {
    conda_install "$@" || fail "cannot install ${*:2}: it comes from conda-forge, through micromamba, mamba or conda"
}

# need_debian_packages PACKAGE...: installs the missing ones as root, and otherwise names the command.
need_debian_packages() {
    local package missing=()
    has dpkg-query || fail "install your system's equivalent of the Debian packages $*"
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || fail "run: sudo apt-get install ${missing[*]}"
    say "installing the Debian packages ${missing[*]}"
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# need_program NAME [PACKAGE]: puts it on PATH, from conda-forge if the machine lacks it.
need_program() {
    has "$1" && return
    need_conda_package "$1" "${2:-$1}"
    PATH=$PATH:$tools/$1/bin
}

need_toolchains() {
    has "$java" || fail "no Java found: install a JDK, 17 or newer (Debian: sudo apt-get install default-jdk)"
    has cargo || fail "no cargo found: install Rust (https://rustup.rs)"
}

find_gradle() {
    local major=0
    if has gradle; then
        major=$(gradle --version 2>/dev/null | sed -n 's/^Gradle \([0-9]*\).*/\1/p') || true
    fi
    if ((${major:-0} >= 9)); then
        command -v gradle
    # Without --no-deps the package would bring a second JDK.
    elif conda_install gradle --no-deps 'gradle>=9,<10'; then
        echo "$tools/gradle/bin/gradle"
    else
        say "using the Gradle wrapper, which downloads Gradle on first use"
        echo "$PWD/gradlew"
    fi
}

need_gradle() {
    need_toolchains
    gradle=${gradle:-$(find_gradle)}
}

run_gradle() {
    need_gradle
    "$gradle" "$@"
}

# find_jdk VERSION: prints the home of a JDK of that version, from conda-forge if the machine has none.
find_jdk() {
    local home
    for home in "${JAVA_HOME:-}" /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
        if [[ -x $home/bin/javac ]] && grep -qs "^JAVA_VERSION=\"$1[.\"]" "$home/release"; then
            echo "$home"
            return
        fi
    done
    need_conda_package "jdk$1" "openjdk=$1"
    echo "$tools/jdk$1/lib/jvm"
}
