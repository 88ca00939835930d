constant sampler_t CLAMPED = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// The mean of each pixel and its eight neighbours.
kernel void blur(read_only image2d_t sharp, write_only image2d_t blurred) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            sum += read_imagef(sharp, CLAMPED, at + (int2)(dx, dy));
        }
    }
    write_imagef(blurred, at, sum / 9);
}
