// Counts each value from 0 to bins - 1, into 64-bit counts that start at zero. A chunk has under 2^32 elements.

#ifdef __ENDIAN_LITTLE__
#define LOW_WORD 0
#else
#define LOW_WORD 1
#endif

// Not every device has 64-bit atomics. Whoever makes the low word wrap carries into the high one.
INLINE void add_to_count(global uint* counts, ulong bin, uint amount) {
    if (atomic_add(&counts[2 * bin + LOW_WORD], amount) > UINT_MAX - amount) {
        atomic_inc(&counts[2 * bin + 1 - LOW_WORD]);
    }
}

#if !OWN_BINS
#define COUNT(bin) add_to_count(counts, bin, 1)
#elif GROUP > 1
#define COUNT(bin) atomic_inc(&own[bin])
#else
#define COUNT(bin) own[bin]++
#endif

KERNEL histogram(ulong n, ulong chunk, uint bins, global uint* counts PARAMETERS) {
#if OWN_BINS
    local uint own[OWN_BINS];
    for (uint bin = ITEM; bin < bins; bin += GROUP) {
        own[bin] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    ulong tile = CHUNK_START, end = CHUNK_END;
    A a[ROUNDS][PACK];
    B b[PACK];
#if GROUP == 1 && IS_LOAD
    // With nothing to compute, a CPU would only lose time in packing the elements.
    _Pragma("unroll 8")
#else
    for (; tile + TILE <= end; tile += TILE) {
        EACH(r, ROUNDS) pack(PACK_AT(tile, r), a[r], b ARGUMENTS);
        EACH(r, ROUNDS) EACH(k, PACK) {
            if ((UNSIGNED)a[r][k] < bins) {
                COUNT((UNSIGNED)a[r][k]);
            }
        }
    }
#endif
    for (ulong i = tile + ITEM; i < end; i += GROUP) {
        element(i, a[0], b ARGUMENTS);
        if ((UNSIGNED)a[0][0] < bins) {
            COUNT((UNSIGNED)a[0][0]);
        }
    }
#if OWN_BINS
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = ITEM; bin < bins; bin += GROUP) {
        if (own[bin] != 0) {
            add_to_count(counts, bin, own[bin]);
        }
    }
#endif
}
