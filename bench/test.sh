#!/bin/sh
# Runs the tests from the unpacked bundle, on the loader's first device. Kernels that are faulty on purpose never run.
#   test.sh [OPTIONS] [NAME...]   see --help; the logs go to ./test-logs
#   test.sh --coverage NAME       in the project's folder: the same as ./dev coverage NAME
set -eu

home=$(cd "$(dirname "$0")" && pwd)
jar=$(ls "$home"/ochre/*.jar)
version=$(sed -n 's/^version=//p' "$home/project/gradle.properties")
PATH=$home/tests/spirv-tools/bin:$PATH

# jlink leaves out the archive of classes with which a JVM normally starts.
[ -f "$home/runtime/lib/server/classes.jsa" ] || "$home/runtime/bin/java" -Xshare:dump >/dev/null

if [ "${1:-}" = --coverage ]; then
    shift
    set -- dev.ochre.coverage.Coverage "$@"
else
    # The tests run in the bundle's copy of the project, but the folders named here are the caller's.
    previous=
    for argument; do
        shift
        case $previous:$argument in --logs:[!/]* | --skips:[!/]*) argument=$PWD/$argument ;; esac
        set -- "$@" "$argument"
        previous=$argument
    done
    set -- dev.ochre.testing.suite.Suite --without faulty --limit 240 --logs "$PWD/test-logs" "$@"
    cd "$home/project"
fi

exec "$home/runtime/bin/java" -Djava.awt.headless=true -Dochre.test.jar="$jar" -Dochre.test.version="$version" \
    -Dochre.test.jocl="$(ls "$home"/jocl/*.jar)" -Dochre.test.demo="$home/tests/demo" \
    -Dochre.test.fakeDriver="$home/tests/fake-driver" -cp "$home/tests/classes:$jar:$home/tests/jars/*" "$@"
