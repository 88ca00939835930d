// Scans and filters. After `totals`, each group goes through its chunk in order, starting from the total of the chunks
// before it. A scan writes lower(total) for each element; a filter's total is the place of the next element that it keeps.

#if GROUP > 1

// Goes through a chunk and gives the total at its end. Nothing is written from out[limit] on.
INLINE Total sweep_chunk(ulong start, ulong end, Total nothing, Total carry, local Total* cells, global STORED* out,
                         ulong limit, bool writes PARAMETERS) {
    for (ulong tile = start; tile < end; tile += TILE) {
        A a[ROUNDS][PACK];
        B b[ROUNDS][PACK];
        Total items[ROUNDS][PACK];
        bool is_whole = tile + TILE <= end;
        if (is_whole) {
            EACH(r, ROUNDS) pack(PACK_AT(tile, r), a[r], b[r] ARGUMENTS);
            EACH(r, ROUNDS) EACH(k, PACK) items[r][k] = lift(a[r][k], b[r][k]);
        } else {
            EACH(r, ROUNDS) EACH(k, PACK) {
                a[r][k] = 0;
                b[r][k] = 0;
                items[r][k] = nothing;
                if (PACK_AT(tile, r) + k < end) {
                    element(PACK_AT(tile, r) + k, &a[r][k], &b[r][k] ARGUMENTS);
                    items[r][k] = lift(a[r][k], b[r][k]);
                }
            }
        }
        EACH(r, ROUNDS) {
            Total sum = items[r][0];
            EACH(k, PACK - 1) sum = combine(sum, items[r][k + 1]);
            cells[CELL(r * GROUP + ITEM)] = sum;
        }
        scan_cells(cells, nothing);
        if (writes) {
            EACH(r, ROUNDS) {
                Total running = before_cell(cells, r * GROUP + ITEM);
#if IS_FILTER
                running += carry;
                EACH(k, PACK) {
                    if (b[r][k] && running < limit) {
                        out[running] = a[r][k];
                    }
                    running += b[r][k];
                }
#else
                A values[PACK];
                EACH(k, PACK) {
                    Total next = combine(running, items[r][k]);
                    values[k] = lower(combine(carry, IS_EXCLUSIVE ? running : next));
                    running = next;
                }
                if (is_whole) {
                    put_pack(out, PACK_AT(tile, r), values);
                } else {
                    EACH(k, PACK) {
                        if (PACK_AT(tile, r) + k < end) {
                            out[PACK_AT(tile, r) + k] = values[k];
                        }
                    }
                }
#endif
            }
        }
        carry = combine(carry, cells[ALL_CELLS]);
    }
    return carry;
}

#else

#define CELL_SPACE 1

// An element that is not kept is written too, and then overwritten: a branch on the mask would be mispredicted.
#if IS_FILTER
#define STEP(i, a, b) \
    { \
        if (carry + running < limit) { \
            out[carry + running] = a; \
        } \
        running += b; \
    }
#else
#define STEP(i, a, b) \
    { \
        Total next = combine(running, lift(a, b)); \
        if (writes) { \
            out[i] = lower(combine(carry, IS_EXCLUSIVE ? running : next)); \
        } \
        running = next; \
    }
#endif

#ifdef SUMMAND
// Running sums of eight elements at a time, since one at a time is slower than the memory.
typedef JOIN(SUMMAND, 8) Eight;

INLINE Total sum_pack(const A* a, Total carry, Total running, global STORED* out) {
    Eight before = (SUMMAND)running;
    UNROLLED for (int k = 0; k < PACK / 8; k++) {
        Eight sums = vload8(k, (const SUMMAND*)a);
        sums += (Eight)(0, sums.s012, 0, sums.s456);
        sums += (Eight)(0, 0, sums.s01, 0, 0, sums.s45);
        sums += (Eight)(0, 0, 0, 0, sums.s3333);
        Eight shown = IS_EXCLUSIVE ? (Eight)(0, sums.s012, sums.s3456) : sums;
        ((global Eight*)out)[k] = (SUMMAND)carry + (before + shown);
        before += sums.s7;
    }
    return (Total)before.s0;
}
#endif

INLINE Total sweep_chunk(ulong start, ulong end, Total nothing, Total carry, local Total* cells, global STORED* out,
                         ulong limit, bool writes PARAMETERS) {
    ulong i = start;
    A a[PACK];
    B b[PACK];
    while (i < end) {
        ulong stop = min(end, i + BLOCK * PACK);
        Total running = nothing;
        for (; i + PACK <= stop; i += PACK) {
            pack(i, a, b ARGUMENTS);
#ifdef SUMMAND
            running = sum_pack(a, carry, running, out + i);
#else
            EACH(k, PACK) STEP(i + k, a[k], b[k])
#endif
        }
        for (; i < stop; i++) {
            element(i, a, b ARGUMENTS);
            STEP(i, a[0], b[0])
        }
        carry = combine(carry, running);
    }
    return carry;
}

#endif

#if !IS_COMMUTATIVE
INLINE Total chunk_total(ulong start, ulong end, Total nothing, local Total* cells PARAMETERS) {
    return sweep_chunk(start, end, nothing, nothing, cells, 0, 0, false ARGUMENTS);
}

KERNEL totals(ulong n, ulong chunk, A identity, global void* chunks, global ulong* result PARAMETERS) {
    local Total cells[CELL_SPACE];
    report(chunks, result, chunk_total(CHUNK_START, CHUNK_END, nothing_of(identity), cells ARGUMENTS));
}
#endif

#if GROUP == 1 && !IS_FILTER

// The first chunk needs no total before it, and no chunk needs the last one's. So in pass 0, one core scans the first
// while the others add up those in the middle; pass 1 scans all but the first.
KERNEL staggered(ulong n, ulong chunk, uint pass, A identity, global void* chunks, global STORED* out PARAMETERS) {
    uint index = get_group_id(0) + pass;
    ulong start = index * chunk, end = min(n, start + chunk);
    Total nothing = nothing_of(identity), total;
    if (pass == 0 && index > 0) {
        total = chunk_total(start, end, nothing, 0 ARGUMENTS);
    } else {
        total = sweep_chunk(start, end, nothing, total_of_chunks(0, chunks, index, nothing), 0, out, n, true ARGUMENTS);
    }
    if (pass == 0) {
        ((global Total*)chunks)[index] = total;
    }
}

#else

KERNEL sweep(ulong n, ulong chunk, A identity, global const void* chunks, global STORED* out PARAMETERS) {
    local Total shared[GROUP];
    local Total cells[CELL_SPACE];
    Total nothing = nothing_of(identity);
    Total carry = total_of_chunks(shared, chunks, get_group_id(0), nothing);
#if IS_FILTER
    ulong limit = carry + ((global const Total*)chunks)[get_group_id(0)];
#else
    ulong limit = n;
#endif
    sweep_chunk(CHUNK_START, CHUNK_END, nothing, carry, cells, out, limit, true ARGUMENTS);
}

#endif
