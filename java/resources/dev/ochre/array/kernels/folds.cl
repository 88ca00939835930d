// What is added up: lift(a, b) makes a Total of an element, combine(x, y) joins two, and lower(total) is what a scan
// stores. The host reads the two words FIRST_WORD(total) and SECOND_WORD(total).

#if FOLDS_ELEMENTS

typedef A Total;
#define nothing_of(identity) (identity)
#define lift(a, b) (a)
#define combine operate
#define lower(total) (total)
#define FIRST_WORD(total) BITS_OF(total)
#define SECOND_WORD(total) 0

#elif FOLDS_COUNT

// How often b is true.
typedef ulong Total;
#define nothing_of(identity) 0
#define lift(a, b) ((ulong)(uint)(b))
#define combine(x, y) ((x) + (y))
#define FIRST_WORD(total) (total)
#define SECOND_WORD(total) 0

#else

typedef struct {
    A first, second;
} Total;

INLINE Total pair(A first, A second) {
    Total total = {first, second};
    return total;
}

#define nothing_of(identity) pair(0, 0)
#define lower(total) (total).first
#define FIRST_WORD(total) BITS_OF((total).first)
#define SECOND_WORD(total) BITS_OF((total).second)

#if FOLDS_MOMENTS
// The sum, and the sum of the squares.
#define lift(a, b) pair(a, (a) * (a))
INLINE Total combine(Total x, Total y) {
    return pair(x.first + y.first, x.second + y.second);
}
#elif FOLDS_BITS
// The bits that are set somewhere, and those that are clear somewhere.
#define lift(a, b) pair(a, ~(a))
INLINE Total combine(Total x, Total y) {
    return pair(x.first | y.first, x.second | y.second);
}
#elif FOLDS_SEGMENTS
// The sum since b was last true, and whether it has been.
#define lift(a, b) pair(a, b)
INLINE Total combine(Total x, Total y) {
    return pair(y.second != 0 ? y.first : operate(x.first, y.first), y.second != 0 ? y.second : x.second);
}
#endif

#endif
