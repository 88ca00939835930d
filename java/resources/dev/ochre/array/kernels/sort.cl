// One pass of a stable radix sort, on the byte at `shift` of KEY_OF(bits). `count` fills a table with a row for each
// digit and a column for each chunk; its exclusive scan tells `distribute` where each chunk's run of each digit goes.
// Keys and values move as their bits, Key and Value. Places are checked, since another thread may change the source.

#define DIGITS 256
#define DIGIT(bits) ((uint)(KEY_OF(bits) >> shift) & (DIGITS - 1))
#define TABLE_AT(digit) ((digit) * get_num_groups(0) + get_group_id(0))

#define DISTRIBUTE \
    distribute(ulong n, ulong chunk, uint shift, global const ulong* table, global const uchar* key_memory, \
               ulong key_offset, global Key* keys_out, global const uchar* value_memory, ulong value_offset, \
               global Value* values_out)

#if GROUP == 1

KERNEL count(ulong n, ulong chunk, uint shift, global ulong* table, global const uchar* memory, ulong offset) {
    global const Key* keys = (global const Key*)(memory + offset);
    uint counts[DIGITS];
    EACH(digit, DIGITS) counts[digit] = 0;
    for (ulong i = CHUNK_START, end = CHUNK_END; i < end; i++) {
        counts[DIGIT(keys[i])]++;
    }
    EACH(digit, DIGITS) table[TABLE_AT(digit)] = counts[digit];
}

KERNEL DISTRIBUTE {
    global const Key* keys = (global const Key*)(key_memory + key_offset);
    ulong places[DIGITS];
    EACH(digit, DIGITS) places[digit] = table[TABLE_AT(digit)];
    for (ulong i = CHUNK_START, end = CHUNK_END; i < end; i++) {
        Key key = keys[i];
        ulong place = places[DIGIT(key)]++;
        if (place < n) {
            keys_out[place] = key;
#if HAS_VALUES
            values_out[place] = ((global const Value*)(value_memory + value_offset))[i];
#endif
        }
    }
}

#else

// A tile has ITEMS keys for each work-item, and at most 4096, so that a nibble and an origin fit in a slot.
#define KEYS (GROUP * ITEMS)
#define STRIPED(k) ((k) * GROUP + ITEM)
#define BLOCKED(k) (ITEM * ITEMS + (k))
// Gaps that spread the blocked accesses over the banks.
#define STAGED(j) ((j) + (j) / 32)
#define SLOT(j) ((j) + (j) / 64 * 2)

KERNEL count(ulong n, ulong chunk, uint shift, global ulong* table, global const uchar* memory, ulong offset) {
    global const Key* keys = (global const Key*)(memory + offset);
    local uint counts[DIGITS];
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP) {
        counts[digit] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong tile = CHUNK_START, end = CHUNK_END;
    for (; tile + KEYS <= end; tile += KEYS) {
        Key mine[ITEMS];
        EACH(k, ITEMS) mine[k] = keys[tile + STRIPED(k)];
        EACH(k, ITEMS) atomic_inc(&counts[DIGIT(mine[k])]);
    }
    for (ulong i = tile + ITEM; i < end; i += GROUP) {
        atomic_inc(&counts[DIGIT(keys[i])]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP) {
        table[TABLE_AT(digit)] = counts[digit];
    }
}

// Sorts the tile's entries by their lowest 4 bits, stably, and leaves the bits above those in `slots`. Each work-item
// counts its own entries in a column of 16 counters, two to a word; a scan of all counters then gives the ranks.
INLINE void sort_by_nibble(const uint* entries, local uint4* counters, local Total* cells, local ushort* slots) {
    local uint* column = (local uint*)counters + ITEM;
    uint ranks[ITEMS];
    EACH(row, 8) column[row * GROUP] = 0;
    EACH(k, ITEMS) {
        uint row = entries[k] & 7, half_shift = (entries[k] & 8) * 2;
        uint word = column[row * GROUP];
        ranks[k] = word >> half_shift;
        column[row * GROUP] = word + (1u << half_shift);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 low = counters[2 * ITEM], high = counters[2 * ITEM + 1];
    low.y += low.x, low.z += low.y, low.w += low.z;
    high.x += low.w, high.y += high.x, high.z += high.y, high.w += high.z;
    cells[CELL(ITEM)] = high.w;
    scan_cells(cells, 0);
    // The upper halves count the nibbles 8 to 15, which come after all that the lower halves count.
    uint start = before_cell(cells, ITEM) + (cells[ALL_CELLS] << 16);
    counters[2 * ITEM] = start + (uint4)(0, low.x, low.y, low.z);
    counters[2 * ITEM + 1] = start + (uint4)(low.w, high.x, high.y, high.z);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(k, ITEMS) {
        uint rank = (ranks[k] + (column[(entries[k] & 7) * GROUP] >> (entries[k] & 8) * 2)) & 0xffff;
        slots[SLOT(rank)] = (ushort)(entries[k] >> 4);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Each tile is sorted in local memory first, so that neighbouring work-items write to neighbouring places.
KERNEL DISTRIBUTE {
    global const Key* keys = (global const Key*)(key_memory + key_offset);
    local Widest staged[STAGED(KEYS)];
    local ushort slots[SLOT(KEYS)];
    local uint4 counters[2 * GROUP];
    local Total cells[CELL_SPACE];
    local ulong places[DIGITS];
    local uint run_ends[DIGITS];
    local uchar* digits = (local uchar*)counters;
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP) {
        places[digit] = table[TABLE_AT(digit)];
        run_ends[digit] = 0;
    }
    for (ulong tile = CHUNK_START, end = CHUNK_END; tile < end; tile += KEYS) {
        uint length = (uint)min((ulong)KEYS, end - tile);
        Key mine[ITEMS];
        EACH(k, ITEMS) mine[k] = (keys + tile)[min(STRIPED(k), length - 1)];
        EACH(k, ITEMS) staged[STAGED(STRIPED(k))] = mine[k];
        barrier(CLK_LOCAL_MEM_FENCE);

        // From the lowest bit: the low nibble, the high nibble, the origin. What lies past the end stays there.
        uint entries[ITEMS];
        EACH(k, ITEMS) {
            uint digit = DIGIT((Key)staged[STAGED(BLOCKED(k))]);
            entries[k] = BLOCKED(k) << 8 | (BLOCKED(k) < length ? digit : DIGITS - 1);
        }
        sort_by_nibble(entries, counters, cells, slots);
        EACH(k, ITEMS) entries[k] = slots[SLOT(BLOCKED(k))];
        sort_by_nibble(entries, counters, cells, slots);

        EACH(k, ITEMS) {
            mine[k] = (Key)staged[STAGED((uint)slots[SLOT(STRIPED(k))])];
            entries[k] = DIGIT(mine[k]);
            digits[STRIPED(k)] = (uchar)entries[k];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        // While the tile is written, a digit's place is relative to the start of the tile instead of its run.
        EACH(k, ITEMS) {
            uint j = STRIPED(k);
            uint before = digits[max(j, 1u) - 1];
            if (before != entries[k] && j < length) {
                places[entries[k]] -= j;
                run_ends[before] = j;
            }
        }
        if (ITEM == 0) {
            run_ends[digits[length - 1]] = length;
        }
#if HAS_VALUES
        global const Value* values = (global const Value*)(value_memory + value_offset);
        EACH(k, ITEMS) staged[STAGED(STRIPED(k))] = values[tile + min(STRIPED(k), length - 1)];
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(k, ITEMS) {
            ulong place = places[entries[k]] + STRIPED(k);
            if (STRIPED(k) < length && place < n) {
                keys_out[place] = mine[k];
#if HAS_VALUES
                values_out[place] = (Value)staged[STAGED((uint)slots[SLOT(STRIPED(k))])];
#endif
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint digit = ITEM; digit < DIGITS; digit += GROUP) {
            places[digit] += run_ends[digit];
            run_ends[digit] = 0;
        }
    }
}

#endif
