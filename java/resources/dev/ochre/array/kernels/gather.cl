// An element is WORDS words. The indices have been checked, but another thread may have changed them since.
KERNEL gather(ulong n, ulong chunk, global const uchar* source, ulong offset, ulong length,
              global WORD* out PARAMETERS) {
    global const WORD* in = (global const WORD*)(source + offset);
    for (ulong i = CHUNK_START + ITEM, end = CHUNK_END; i < end; i += GROUP) {
        A index;
        B unused;
        element(i, &index, &unused ARGUMENTS);
        if ((ulong)index < length) {
            for (int word = 0; word < WORDS; word++) {
                out[i * WORDS + word] = in[(ulong)index * WORDS + word];
            }
        }
    }
}
