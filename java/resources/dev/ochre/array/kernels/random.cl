// Whole packs of random words, which use all four words of each block.

#if PACK == 32
// Eight blocks side by side. Each word has a 64-bit lane, whose upper half is ignored.
INLINE void random_words(uint* words, ulong seed, ulong stream, ulong block) {
    ulong8 x = block + (ulong8)(0, 1, 2, 3, 4, 5, 6, 7), y = x >> 32, z = stream, w = stream >> 32;
    uint2 key = (uint2)((uint)seed, (uint)(seed >> 32));
    UNROLLED for (int step = 0; step < PHILOX_ROUNDS; step++) {
        ulong8 first = (x & 0xfffffffful) * (ulong)PHILOX_MULTIPLIER_0;
        ulong8 second = (z & 0xfffffffful) * (ulong)PHILOX_MULTIPLIER_1;
        x = second >> 32 ^ y ^ (ulong)key.x;
        y = second;
        z = first >> 32 ^ w ^ (ulong)key.y;
        w = first;
        key += PHILOX_KEY_STEP;
    }
#define BLOCK(j) \
    words[4 * j] = (uint)x.s##j, words[4 * j + 1] = (uint)y.s##j, words[4 * j + 2] = (uint)z.s##j, \
              words[4 * j + 3] = (uint)w.s##j
    BLOCK(0), BLOCK(1), BLOCK(2), BLOCK(3), BLOCK(4), BLOCK(5), BLOCK(6), BLOCK(7);
#undef BLOCK
}
#else
INLINE void random_words(uint* words, ulong seed, ulong stream, ulong block) {
    uint4 four = philox_block(seed, stream, block);
    words[0] = four.x, words[1] = four.y, words[2] = four.z, words[3] = four.w;
}
#endif

// `i` is a multiple of 4.
INLINE void random_uints(uint* values, ulong seed, ulong stream, ulong i) {
    random_words(values, seed, stream, i / 4);
}

INLINE void random_ulongs(ulong* values, ulong seed, ulong stream, ulong i) {
    uint words[2 * PACK];
    random_words(words, seed, stream, i / 2);
    random_words(words + PACK, seed, stream, i / 2 + PACK / 4);
    EACH(k, PACK) values[k] = (ulong)words[2 * k + 1] << 32 | words[2 * k];
}
