"""The work of the group `arrays` in CuPy, written as its users write it. Worker.java has the protocol."""

import sys
import time

import cupy


def workloads(n):
    cupy.random.seed(1)
    x = cupy.random.random(n, dtype=cupy.float32)
    y = cupy.random.random(n, dtype=cupy.float32)
    target = cupy.empty_like(x)
    keys = (cupy.random.random(n) * 2**32).astype(cupy.uint32).view(cupy.int32)
    small = keys & 255

    def pi():
        a = cupy.random.random(n, dtype=cupy.float32)
        b = cupy.random.random(n, dtype=cupy.float32)
        return int(cupy.count_nonzero(a * a + b * b < 1))

    return {
        "copy": lambda: cupy.copyto(target, x),
        "sum": lambda: float(x.sum()),
        "dot": lambda: float(x.dot(y)),
        "fused": lambda: float((2 * x + y * y).sum()),
        "prefixSum": lambda: cupy.cumsum(keys, dtype=cupy.int32),
        "filter": lambda: x[x < 0.5],
        "histogram": lambda: cupy.bincount(small, minlength=256),
        "uniform": lambda: cupy.random.random(n, dtype=cupy.float32),
        "pi": pi,
        "sort": lambda: cupy.sort(keys),
        "order": lambda: cupy.argsort(keys),
    }


def main():
    by_size = {}
    for line in sys.stdin:
        name, size, _, millis = line.split()
        if size not in by_size:
            by_size[size] = workloads(int(size) // 4)
        work = by_size[size][name]
        start = time.perf_counter_ns()
        runs = elapsed = 0
        while elapsed < int(millis) * 1_000_000:
            work()
            cupy.cuda.get_current_stream().synchronize()
            runs += 1
            elapsed = time.perf_counter_ns() - start
        print("=", elapsed / runs, flush=True)


main()
