// Both filters use whole numbers only, so every device gives exactly the same picture.

// Pixels beyond the border repeat the nearest one.
int pixel(global const uchar *image, int x, int y, int width, int height) {
    return image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

constant int BINOMIAL[5] = {1, 4, 6, 4, 1};

// A 5 x 5 Gaussian blur.
kernel void blur(global const uchar *in, global uchar *out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    int sum = 0;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            sum += BINOMIAL[dy + 2] * BINOMIAL[dx + 2] * pixel(in, x + dx, y + dy, width, height);
        }
    }
    out[y * width + x] = (sum + 128) / 256;
}

// The Sobel operator: bright where the picture changes.
kernel void edges(global const uchar *in, global uchar *out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    int across = 0, down = 0;
    for (int d = -1; d <= 1; d++) {
        int weight = d == 0 ? 2 : 1;
        across += weight * (pixel(in, x + 1, y + d, width, height) - pixel(in, x - 1, y + d, width, height));
        down += weight * (pixel(in, x + d, y + 1, width, height) - pixel(in, x + d, y - 1, width, height));
    }
    out[y * width + x] = min(abs(across) + abs(down), 255u);
}
