// The indices have been checked, but another thread may have changed them since.
KERNEL scatter(ulong n, ulong chunk, global uchar* target, ulong offset, ulong length PARAMETERS) {
    global STORED* out = (global STORED*)(target + offset);
    for (ulong i = CHUNK_START + ITEM, end = CHUNK_END; i < end; i += GROUP) {
        A value;
        B index;
        element(i, &value, &index ARGUMENTS);
        if ((ulong)index < length) {
            PUT(out, (ulong)index, value);
        }
    }
}
