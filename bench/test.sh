#!/bin/sh
# Runs tests from the unpacked bundle, on the loader's first device. Kernels that are faulty on purpose never run.
#   test.sh [options of JUnit's console launcher]   by default, the tests of OpenCL 2.1 and later
#   test.sh --coverage NAME                         in the project's folder: the same as ./dev coverage NAME
set -eu

home=$(cd "$(dirname "$0")" && pwd)
jar=$(ls "$home"/ochre/*.jar)
[ $# -gt 0 ] || set -- --select-package org.jocl.modern
if [ "$1" = --coverage ]; then
    shift
    set -- dev.ochre.coverage.Coverage "$@"
else
    set -- org.junit.platform.console.ConsoleLauncher execute --disable-banner --disable-ansi-colors \
        --exclude-tag faulty "$@"
fi

exec "$home/runtime/bin/java" -Djava.awt.headless=true -Dochre.test.jar="$jar" \
    -cp "$home/tests/classes:$jar:$home/tests/jars/*" "$@"
