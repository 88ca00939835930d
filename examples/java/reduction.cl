// Writes one sum for each work-group, whose size must be a power of two.
kernel void sum(global const long* values, ulong count, local long* scratch, global long* sums) {
    size_t me = get_local_id(0);
    long mine = 0;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        mine += values[i];
    }
    scratch[me] = mine;
    for (size_t active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active) {
            scratch[me] += scratch[me + active];
        }
    }
    if (me == 0) {
        sums[get_group_id(0)] = scratch[0];
    }
}
