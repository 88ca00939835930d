# shellcheck shell=bash
# Cross builds, the release jar, and the tests of what is published.

platforms=(linux-x86_64 linux-aarch64 macos-aarch64 macos-x86_64 windows-x86_64)

library_name() {
    case $1 in
        linux-*) echo libochre.so ;;
        macos-*) echo libochre.dylib ;;
        windows-*) echo ochre.dll ;;
    esac
}

# Zig links for every platform, with no SDK and against an old glibc. Its own Rust comes with it, because each
# target's standard library must match the compiler exactly.
need_cross_toolchain() {
    [[ $(uname) == Linux ]] || fail "cross builds run on Linux; elsewhere, use ./dev jar or ./dev dist --from FOLDER"
    need_conda_package cross rust=1.94.0 rust-src python pip \
        rust-std-{x86_64,aarch64}-{unknown-linux-gnu,apple-darwin}
    if [[ ! -x $tools/cross/bin/cargo-zigbuild ]]; then
        say "installing cargo-zigbuild and Zig from PyPI into $tools/cross"
        "$tools/cross/bin/python" -m pip install --quiet --root-user-action ignore \
            cargo-zigbuild==0.24.0 ziglang==0.15.2
    fi
}

cross_build() {
    local platform target library options
    (($#)) || set -- "${platforms[@]}"
    for platform in "$@"; do
        [[ " ${platforms[*]} " == *" $platform "* ]] || usage_error "no platform \"$platform\" among ${platforms[*]}"
    done
    need_cross_toolchain
    for platform in "$@"; do
        options=(env "PATH=$tools/cross/bin:$PATH")
        case $platform in
            linux-*) target=${platform#*-}-unknown-linux-gnu.2.17 ;;
            macos-*) target=${platform#*-}-apple-darwin ;;
            windows-*)
                # conda-forge has no standard library for this target, so cargo builds one.
                target=${platform#*-}-pc-windows-gnullvm
                options+=(RUSTC_BOOTSTRAP=1 'CARGO_UNSTABLE_BUILD_STD=std,panic_unwind')
                ;;
        esac
        say "building for $platform"
        "${options[@]}" cargo zigbuild --lib --release --locked --target-dir target/cross --target "$target"
        library=$(library_name "$platform")
        mkdir -p "build/natives/$platform"
        cp "target/cross/${target%.2.17}/release/$library" "build/natives/$platform/"
    done
}

dist() {
    local platform natives='' tasks=(jar)
    while (($#)); do
        (($# >= 2)) || usage_error "dist: \"$1\" is not an option with a value"
        case $1 in
            --from) natives=$(from_caller "$2") ;;
            --publish) tasks+=(publish "-PpublishTo=$2") ;;
            *) usage_error "dist has no option \"$1\"" ;;
        esac
        shift 2
    done
    if [[ -z $natives ]]; then
        cross_build "${platforms[@]}"
        natives=$PWD/build/natives
    fi
    for platform in "${platforms[@]}"; do
        [[ -s $natives/$platform/$(library_name "$platform") ]] ||
            fail "a release needs $natives/$platform/$(library_name "$platform")"
    done
    run_gradle "-Pnatives=$natives" "${tasks[@]}"
    say "built build/dist/ochre-$version.jar"
}

# Publishes as a user and as a maintainer would, then lets tests/packaging use the results.
test_consumers() {
    local scratch=$PWD/build/consumers keys key
    need_device
    need_program mvn maven
    has gpg || need_debian_packages gnupg
    has gpgv || need_debian_packages gpgv
    # Maven's plugins stay in the local repository, which saves fetching them again.
    rm -rf "$scratch/local/dev/ochre" "$scratch/remote"
    mkdir -p "$scratch"
    ./dev install --quiet "-Dmaven.repo.local=$scratch/local"

    keys=$(mktemp -d)
    local gpg=(gpg --homedir "$keys" --batch --quiet --pinentry-mode loopback --passphrase throwaway)
    "${gpg[@]}" --quick-generate-key 'Ochre test key' rsa2048 sign 1d
    "${gpg[@]}" --export >"$scratch/key.gpg"
    key=$("${gpg[@]}" --armor --export-secret-keys)
    gpgconf --homedir "$keys" --kill gpg-agent
    rm -rf "$keys"
    ORG_GRADLE_PROJECT_signingKey=$key ORG_GRADLE_PROJECT_signingPassword=throwaway run_gradle --quiet publish \
        "-PpublishTo=file://${scratch// /%20}/remote" -PprojectUrl=https://example.org/ochre

    run_gradle -Prun=consumers testPackaging --tests '*ConsumerTest' --tests '*PublicationTest'
}

# Unpacks Debian's arm64 packages into a folder, without installing them.
need_arm64_system() {
    local root=$1 package link
    [[ -f $root/.complete ]] && return
    say "unpacking Debian's arm64 Java and Oclgrind into $root"
    mkdir -p "$root"/apt/{lists,archives}/partial "$root/vendors"
    : >"$root/apt/status"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o "Dir::State=$root/apt" -o "Dir::State::status=$root/apt/status" -o "Dir::Cache=$root/apt")
    "${apt[@]}" update
    "${apt[@]}" install --yes --download-only --no-install-recommends default-jre-headless oclgrind ocl-icd-libopencl1
    for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
    # An absolute link would lead out of the folder, to this machine's files.
    while IFS= read -r -d '' link; do
        ln -sfn "$root$(readlink "$link")" "$link"
    done < <(find "$root" -type l -lname '/*' ! -lname "$root/*" -print0)
    echo "$root/usr/lib/oclgrind/liboclgrind-rt-icd.so" >"$root/vendors/oclgrind.icd"
    touch "$root/.complete"
}

# Runs a kernel, a callback and a failing call on the release jar, in an arm64 JVM.
run_under_qemu() {
    local root=$tools/arm64 release=$PWD/build/dist/ochre-$version.jar output
    [[ -f $release ]] || fail "run ./dev dist first"
    need_debian_packages qemu-user
    need_arm64_system "$root"
    "${java}c" -d build/qemu -cp "$release" tests/packaging/consumers/src/main/java/app/Squares.java
    output=$(OCL_ICD_VENDORS=$root/vendors qemu-aarch64 -L "$root" "$root/usr/lib/jvm/default-java/bin/java" \
        -Xint -cp "$release:build/qemu" app.Squares | tee /dev/stderr)
    [[ $output == *'squares [1, 4, 9, 16]'*'callback ran'*'InvalidKernelNameException -46'* ]] ||
        fail "the aarch64 library gave the wrong results"
    say "the aarch64 library works under qemu"
}
