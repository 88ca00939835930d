package org.jocl.fuzz;

/** What the model expects of a call. */
enum Verdict {
    VALID,
    /** The specification leaves room. The call has its whole effect or none. */
    EITHER,
    INVALID;

    static Verdict of(boolean valid) {
        return valid ? VALID : INVALID;
    }

    /** For {@code size} bytes at {@code offset} in {@code capacity}. Drivers differ on empty ranges. */
    static Verdict ofRange(long offset, long size, long capacity) {
        if (size == 0) {
            return EITHER;
        }
        return of(offset >= 0 && size > 0 && offset <= capacity && size <= capacity - offset);
    }

    Verdict and(Verdict other) {
        return compareTo(other) > 0 ? this : other;
    }

    Verdict and(boolean valid) {
        return and(of(valid));
    }
}
