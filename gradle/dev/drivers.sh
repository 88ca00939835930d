# shellcheck shell=bash
# Provides an OpenCL driver, and points this process's children at it.

# use_conda_driver FOLDER PACKAGE
use_conda_driver() {
    need_conda_package "$1" "$2"
    local prefix=$tools/$1 library
    # These drivers need their own, newer C++ runtime. If the JVM has loaded the system's first, the ICD loader
    # drops them silently. The rest of the prefix's libraries must not shadow the system's, hence the links.
    mkdir -p "$prefix/runtime"
    for library in libOpenCL.so.1 libstdc++.so.6 libgcc_s.so.1; do
        [[ -L $prefix/runtime/$library ]] || ln -s "../lib/$library" "$prefix/runtime/$library"
    done
    export LD_LIBRARY_PATH=$prefix/runtime${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors
}

use_oclgrind() {
    has oclgrind || need_debian_packages oclgrind ocl-icd-libopencl1
    local prefix library
    prefix=$(dirname "$(command -v oclgrind)")/..
    for library in "$prefix"/lib{/oclgrind,64,}/liboclgrind-rt-icd.so; do
        [[ -f $library ]] || continue
        export OCL_ICD_VENDORS=$tools/oclgrind
        mkdir -p "$OCL_ICD_VENDORS"
        echo "$library" >"$OCL_ICD_VENDORS/oclgrind.icd"
        return
    done
    fail "Oclgrind is installed without its driver, liboclgrind-rt-icd.so"
}

# The forwarding driver takes the ICD loader's place, in front of the system's PoCL.
use_stand_in() {
    need_debian_packages pocl-opencl-icd ocl-icd-libopencl1 opencl-c-headers
    run_gradle --quiet buildStandIn
    export OCL_ICD_VENDORS=$PWD/build/stand-in/vendors
    mkdir -p "$OCL_ICD_VENDORS"
    cp /etc/OpenCL/vendors/pocl.icd "$OCL_ICD_VENDORS"
    OCHRE_STAND_IN_LOADER=$(cc -print-file-name=libOpenCL.so.1)
    export OCHRE_STAND_IN_LOADER LD_LIBRARY_PATH=$PWD/build/stand-in${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    cc -std=gnu11 -Wall -Werror tests/fake-driver/stand-in-test.c -Lbuild/stand-in -l:libOpenCL.so.1 \
        -o build/stand-in/test
    build/stand-in/test || fail "the stand-in GPU does not work"
}

use_driver() {
    case $1 in
        pocl7) use_conda_driver pocl7 'pocl-cpu>=7.1,<8' ;;
        intel) use_conda_driver intel intel-opencl-rt ;;
        oclgrind) use_oclgrind ;;
        standin) use_stand_in ;;
        *) usage_error "no driver \"$1\"; there are pocl7, intel, oclgrind and standin" ;;
    esac
}

need_opencl_headers() {
    [[ $(uname) != Linux ]] || "${CC:-cc}" -E - <<<'#include <CL/cl.h>' >/dev/null 2>&1 ||
        need_debian_packages opencl-c-headers
}

has_device() { "$java" --enable-native-access=ALL-UNNAMED -cp "$jar" gradle/dev/HasDevice.java >/dev/null 2>&1; }

# Builds the jar, and falls back on PoCL where it finds no device.
need_device() {
    run_gradle --quiet jar
    has_device && return
    say "this machine has no OpenCL device, so PoCL will run kernels on the CPU"
    if [[ -f $tools/pocl7/.complete ]] || find_conda >/dev/null; then
        use_driver pocl7
    else
        need_debian_packages pocl-opencl-icd ocl-icd-libopencl1
    fi
    has_device || fail "there is still no device; to learn why, run: java -jar $jar doctor"
}
