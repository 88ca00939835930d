// Philox4x32-10, as DeviceRandom uses it. Each function gives the element `i` of the array that the method of the same
// meaning draws from that seed and stream.
#ifndef OCHRE_PHILOX_H
#define OCHRE_PHILOX_H

#define PHILOX_MULTIPLIER_0 0xD2511F53u
#define PHILOX_MULTIPLIER_1 0xCD9E8D57u
#define PHILOX_KEY_STEP ((uint2)(0x9E3779B9u, 0xBB67AE85u))
#define PHILOX_ROUNDS 10
#define PHILOX_INLINE static inline __attribute__((always_inline))

PHILOX_INLINE uint4 philox4x32(uint4 counter, uint2 key) {
#pragma unroll
    for (int step = 0; step < PHILOX_ROUNDS; step++) {
        ulong first = (ulong)counter.x * PHILOX_MULTIPLIER_0;
        ulong second = (ulong)counter.z * PHILOX_MULTIPLIER_1;
        counter = (uint4)((uint)(second >> 32) ^ counter.y ^ key.x, (uint)second,
                          (uint)(first >> 32) ^ counter.w ^ key.y, (uint)first);
        key += PHILOX_KEY_STEP;
    }
    return counter;
}

// The words 4 * block to 4 * block + 3 of a stream.
PHILOX_INLINE uint4 philox_block(ulong seed, ulong stream, ulong block) {
    return philox4x32((uint4)((uint)block, (uint)(block >> 32), (uint)stream, (uint)(stream >> 32)),
                      (uint2)((uint)seed, (uint)(seed >> 32)));
}

PHILOX_INLINE uint philox_uint(ulong seed, ulong stream, ulong i) {
    uint4 words = philox_block(seed, stream, i / 4);
    uint2 pair = (i & 2) ? words.zw : words.xy;
    return (i & 1) ? pair.y : pair.x;
}

PHILOX_INLINE ulong philox_ulong(ulong seed, ulong stream, ulong i) {
    uint4 words = philox_block(seed, stream, i / 2);
    uint2 pair = (i & 1) ? words.zw : words.xy;
    return (ulong)pair.y << 32 | pair.x;
}

PHILOX_INLINE float philox_to_float(uint bits) {
    return (float)(int)(bits >> 8) * 0x1p-24f;
}

// Box and Muller's method, with series for the logarithm and the sine. Over these ranges they need no branch, so that a
// CPU's compiler can vectorise them. The mantissa lies between the roots of 1/2 and of 2.
PHILOX_INLINE float philox_to_normal_float(ulong bits) {
    const uint root_of_half = 0x3f3504f3u;
    int moved = (int)(as_uint(((float)(int)((uint)bits >> 1) + 0.5f) * 0x1p-31f) - root_of_half);
    float mantissa = as_float((moved & 0x7fffff) + root_of_half), ratio = (mantissa - 1) / (mantissa + 1);
    float angle = (philox_to_float((uint)(bits >> 32)) - 0.5f) * M_PI_F, series = 0, sine = 1;
#pragma unroll
    for (int k = 6; k > 0; k--) {
        series = series * (ratio * ratio) + 1.0f / (2 * k - 1);
        sine = 1 - sine * (angle * angle) * (1.0f / (2 * k * (2 * k + 1)));
    }
    return sqrt(-2 * ((moved >> 23) * M_LN2_F + 2 * ratio * series)) * (angle * sine);
}

// From 0 to range - 1: the whole part of range times a fraction of 64 bits, or of 128. No value is favoured by more than
// 2^-32 of its share.
PHILOX_INLINE uint philox_to_uint_below(ulong bits, uint range) {
    return (uint)(((bits >> 32) * range + ((bits & 0xfffffffful) * range >> 32)) >> 32);
}

PHILOX_INLINE ulong philox_to_ulong_below(ulong bits, ulong more_bits, ulong range) {
    ulong middle = bits * range;
    return mul_hi(bits, range) + (middle + mul_hi(more_bits, range) < middle ? 1 : 0);
}

PHILOX_INLINE int philox_int_between(ulong seed, ulong stream, ulong i, int origin, int bound) {
    return (int)((uint)origin + philox_to_uint_below(philox_ulong(seed, stream, i), (uint)bound - (uint)origin));
}

PHILOX_INLINE long philox_long_between(ulong seed, ulong stream, ulong i, long origin, long bound) {
    ulong bits = philox_ulong(seed, stream, i), more_bits = philox_ulong(seed, ~stream, i);
    return (long)((ulong)origin + philox_to_ulong_below(bits, more_bits, (ulong)bound - (ulong)origin));
}

PHILOX_INLINE float philox_float(ulong seed, ulong stream, ulong i) {
    return philox_to_float(philox_uint(seed, stream, i));
}

PHILOX_INLINE float philox_normal_float(ulong seed, ulong stream, ulong i) {
    return philox_to_normal_float(philox_ulong(seed, stream, i));
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

PHILOX_INLINE double philox_to_double(ulong bits) {
    return (double)(long)(bits >> 11) * 0x1p-53;
}

PHILOX_INLINE double philox_to_normal_double(ulong bits, ulong more_bits) {
    const ulong root_of_half = 0x3fe6a09e667f3bcdul;
    long moved = (long)(as_ulong(1 - philox_to_double(bits)) - root_of_half);
    double mantissa = as_double((moved & 0xffffffffffffful) + root_of_half), ratio = (mantissa - 1) / (mantissa + 1);
    double angle = (philox_to_double(more_bits) - 0.5) * M_PI, series = 0, sine = 1;
#pragma unroll
    for (int k = 11; k > 0; k--) {
        series = series * (ratio * ratio) + 1.0 / (2 * k - 1);
        sine = 1 - sine * (angle * angle) * (1.0 / (2 * k * (2 * k + 1)));
    }
    return sqrt(-2 * ((int)(moved >> 52) * M_LN2 + 2 * ratio * series)) * (angle * sine);
}

PHILOX_INLINE double philox_double(ulong seed, ulong stream, ulong i) {
    return philox_to_double(philox_ulong(seed, stream, i));
}

PHILOX_INLINE double philox_normal_double(ulong seed, ulong stream, ulong i) {
    return philox_to_normal_double(philox_ulong(seed, stream, i), philox_ulong(seed, ~stream, i));
}
#endif

#endif
