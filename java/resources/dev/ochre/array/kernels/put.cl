// Writing values to memory of the type STORED.

#if IS_HALF
#define PUT(out, i, value) vstore_half_rte(value, i, out)
#else
#define PUT(out, i, value) (out)[i] = (STORED)(value)
#endif

INLINE void put_pack(global STORED* out, ulong i, const A* values) {
#if GROUP > 1 && IS_ALIGNED && !IS_HALF
    *(global JOIN(STORED, 4)*)(out + i) =
        (JOIN(STORED, 4))((STORED)values[0], (STORED)values[1], (STORED)values[2], (STORED)values[3]);
#else
    EACH(k, PACK) PUT(out, i + k, values[k]);
#endif
}
