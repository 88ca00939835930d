// Reduction: `totals` gives each chunk's total, and `finish` the total of those. The order of the operations depends
// only on the length and the device.

// Rounding errors grow with the length of a run of additions, so long runs are cut into blocks.
#define BLOCK 128
#define TOTALS_PER_BLOCK 16

// The total of each work-item's `mine`, in their order.
INLINE Total group_total(local Total* shared, Total mine) {
#if GROUP > 1
    shared[ITEM] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM < GROUP / TOTALS_PER_BLOCK) {
        local Total* block = shared + ITEM * TOTALS_PER_BLOCK;
        Total sum = block[0];
        EACH(k, TOTALS_PER_BLOCK - 1) sum = combine(sum, block[k + 1]);
        block[0] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    mine = shared[0];
    EACH(k, GROUP / TOTALS_PER_BLOCK - 1) mine = combine(mine, shared[(k + 1) * TOTALS_PER_BLOCK]);
#endif
    return mine;
}

// The total of the first `count` chunks, in their order.
INLINE Total total_of_chunks(local Total* shared, global const Total* chunks, uint count, Total nothing) {
    uint share = (count + GROUP - 1) / GROUP;
    uint end = min(count, (ITEM + 1) * share);
    Total mine = nothing;
    for (uint block = ITEM * share; block < end; block += TOTALS_PER_BLOCK) {
        Total sum = nothing;
        EACH(k, TOTALS_PER_BLOCK) {
            if (block + k < end) {
                sum = combine(sum, chunks[block + k]);
            }
        }
        mine = combine(mine, sum);
    }
    return group_total(shared, mine);
}

INLINE void publish(global ulong* result, Total total) {
    result[0] = FIRST_WORD(total);
    result[1] = SECOND_WORD(total);
}

// A single chunk needs no second launch.
INLINE void report(global Total* chunks, global ulong* result, Total total) {
    if (ITEM == 0) {
        chunks[get_group_id(0)] = total;
        if (get_num_groups(0) == 1) {
            publish(result, total);
        }
    }
}

KERNEL finish(A identity, global const void* chunks, uint count, global ulong* result) {
    local Total shared[GROUP];
    Total total = total_of_chunks(shared, chunks, count, nothing_of(identity));
    if (ITEM == 0) {
        publish(result, total);
    }
}

#if IS_COMMUTATIVE
INLINE Total chunk_total(ulong start, ulong end, Total nothing, local Total* shared PARAMETERS) {
    ulong tile = start;
    A a[ROUNDS][PACK];
    B b[ROUNDS][PACK];
    Total lanes[PACK];
    EACH(k, PACK) lanes[k] = nothing;
    while (tile + TILE <= end) {
        Total block[PACK];
        EACH(k, PACK) block[k] = nothing;
        // Counted, since one compiler adds a tile too many of equal elements if the loop compares `tile` with a limit.
        for (uint left = (uint)min((end - tile) / TILE, (ulong)(BLOCK / ROUNDS)); left > 0; left--, tile += TILE) {
            EACH(r, ROUNDS) pack(PACK_AT(tile, r), a[r], b[r] ARGUMENTS);
            EACH(r, ROUNDS) EACH(k, PACK) block[k] = combine(block[k], lift(a[r][k], b[r][k]));
        }
        EACH(k, PACK) lanes[k] = combine(lanes[k], block[k]);
    }
    Total mine = nothing;
    for (ulong i = tile + ITEM; i < end; i += GROUP) {
        element(i, a[0], b[0] ARGUMENTS);
        mine = combine(mine, lift(a[0][0], b[0][0]));
    }
    EACH(k, PACK) mine = combine(mine, lanes[k]);
    return group_total(shared, mine);
}

KERNEL totals(ulong n, ulong chunk, A identity, global void* chunks, global ulong* result PARAMETERS) {
    local Total shared[GROUP];
    report(chunks, result, chunk_total(CHUNK_START, CHUNK_END, nothing_of(identity), shared ARGUMENTS));
}
#endif
