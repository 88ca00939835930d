#!/bin/sh
# Runs tests from the unpacked bundle, on the loader's first device: test.sh [options of JUnit's console launcher]
# With no options, it runs the tests of OpenCL 2.1 and later. Kernels that are faulty on purpose never run.
set -eu

home=$(cd "$(dirname "$0")" && pwd)
[ $# -gt 0 ] || set -- --select-package org.jocl.modern
set -- "$home"/ochre/*.jar "$@"
jar=$1
shift

exec "$home/runtime/bin/java" -Djava.awt.headless=true -Dochre.test.jar="$jar" \
    -cp "$home/tests/classes:$jar:$home/tests/jars/*" org.junit.platform.console.ConsoleLauncher execute \
    --disable-banner --disable-ansi-colors --exclude-tag faulty "$@"
