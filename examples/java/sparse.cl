// y = A x, for a matrix in compressed rows.
kernel void multiply(global int* starts, global int* columns, global float* values, global float* x, global float* y) {
    size_t row = get_global_id(0);
    y[row] = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++) y[row] += values[k] * x[columns[k]];
}
