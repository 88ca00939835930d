// c = a b, all row-major. A work-group of TILE x TILE items makes one tile of c.
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void multiply(int rows, int inner, int columns, global const float* a, global const float* b, global float* c) {
    local float tileOfA[TILE][TILE], tileOfB[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < inner; start += TILE) {
        tileOfA[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
        tileOfB[y][x] = column < columns && start + y < inner ? b[(start + y) * columns + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            sum += tileOfA[y][k] * tileOfB[k][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < rows && column < columns) {
        c[row * columns + column] = sum;
    }
}
