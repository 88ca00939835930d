// The target may be a source too, since each element is read before it is written, by the same work-item.
KERNEL store(ulong n, ulong chunk, global uchar* target, ulong offset PARAMETERS) {
    global STORED* out = (global STORED*)(target + offset);
    ulong tile = CHUNK_START, end = CHUNK_END;
    A a[PACK];
    B b[PACK];
    for (; tile + GROUP * PACK <= end; tile += GROUP * PACK) {
        pack(PACK_AT(tile, 0), a, b ARGUMENTS);
        put_pack(out, PACK_AT(tile, 0), a);
    }
    for (ulong i = tile + ITEM; i < end; i += GROUP) {
        element(i, a, b ARGUMENTS);
        PUT(out, i, a[0]);
    }
}
