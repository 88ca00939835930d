// The target may be a source too, since each element is read before it is written, by the same work-item.
KERNEL store(ulong n, ulong chunk, global uchar* target, ulong offset PARAMETERS) {
    global STORED* out = (global STORED*)(target + offset);
    ulong tile = CHUNK_START, end = CHUNK_END;
    A a[ROUNDS][PACK];
    B b[PACK];
    for (; tile + TILE <= end; tile += TILE) {
        EACH(r, ROUNDS) pack(PACK_AT(tile, r), a[r], b ARGUMENTS);
        EACH(r, ROUNDS) put_pack(out, PACK_AT(tile, r), a[r]);
    }
    for (ulong i = tile + ITEM; i < end; i += GROUP) {
        element(i, a[0], b ARGUMENTS);
        PUT(out, i, a[0][0]);
    }
}
