// What every array kernel starts with. A work-group has GROUP work-items and one contiguous chunk of the elements, and
// never waits for another. On a CPU, GROUP is 1. A work-item takes PACK neighbouring elements at a time, ROUNDS times
// in a tile. No kernel has a typedef in its signature, since learning what one means costs Ochre a second build.

#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define UNROLLED _Pragma("unroll")
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

// The mask tells the compiler the range, so that it can fold the indexes that are made from this one.
#define ITEM ((uint)get_local_id(0) & (GROUP - 1))
#define CHUNK_START (get_group_id(0) * chunk)
#define CHUNK_END min(n, CHUNK_START + chunk)
#define TILE (GROUP * PACK * ROUNDS)
#define PACK_AT(tile, round) ((tile) + ((round) * GROUP + ITEM) * PACK)

// A loop over a pack becomes registers on a GPU, and is left to the vectoriser on a CPU.
#if GROUP > 1
#define EACH(k, count) UNROLLED for (int k = 0; k < (count); k++)
#else
#define EACH(k, count) for (int k = 0; k < (count); k++)
#endif

// A pack of 4 from an address that is aligned for it.
#define LOAD_VECTOR(type, values, from) \
    { \
        JOIN(type, 4) vector = *(global const JOIN(type, 4)*)(from); \
        values[0] = vector.x, values[1] = vector.y, values[2] = vector.z, values[3] = vector.w; \
    }

// Unsigned keys in the order of Arrays.sort: -0.0 before 0.0, and all NaNs last and equal.
INLINE uint key_of_int(uint bits) {
    return bits ^ 0x80000000u;
}

INLINE ulong key_of_long(ulong bits) {
    return bits ^ 0x8000000000000000ul;
}

INLINE uint key_of_float(uint bits) {
    return (bits & 0x7fffffffu) > 0x7f800000u ? UINT_MAX : bits ^ (-(bits >> 31) | 0x80000000u);
}

INLINE ulong key_of_double(ulong bits) {
    return (bits & LONG_MAX) > 0x7ff0000000000000ul ? ULONG_MAX : bits ^ (-(bits >> 63) | 0x8000000000000000ul);
}
