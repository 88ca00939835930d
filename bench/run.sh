#!/bin/sh
# Runs the benchmarks from the unpacked bundle: run.sh OUTPUT_FOLDER [groups and options]
# With no groups, it runs those whose results depend on the GPU.
set -eu

if [ $# -eq 0 ]; then
    echo "usage: $0 OUTPUT_FOLDER [groups and options]" >&2
    exit 2
fi
home=$(cd "$(dirname "$0")" && pwd)
out=$1
shift

named=
for argument in "$@"; do
    case $argument in -*) ;; *) named=yes ;; esac
done
[ -n "$named" ] || set -- commands transfers sweep "$@"

# jlink leaves out the archive of classes with which a JVM normally starts.
[ -f "$home/runtime/lib/server/classes.jsa" ] || "$home/runtime/bin/java" -Xshare:dump >/dev/null

exec "$home/runtime/bin/java" -XX:TieredStopAtLevel=1 -Dfile.encoding=UTF-8 -Dbench.home="$home" \
    -cp "$home/bench.jar:$home/harness/*" dev.ochre.bench.Bench --out="$out" --device=gpu --rounds=2 --samples=5 "$@"
