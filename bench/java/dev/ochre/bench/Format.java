package dev.ochre.bench;

import java.math.BigDecimal;
import java.math.MathContext;

/** Numbers for the report, to three digits. NaN, which stands for "not measured", is an empty cell. */
final class Format {
    private Format() {}

    static String number(double value) {
        if (value == Math.rint(value) && Double.isFinite(value)) {
            return String.valueOf((long) value);
        }
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString()
                : "";
    }

    static String time(double nanoseconds) {
        if (Math.abs(nanoseconds) < 1e3) {
            return number(nanoseconds) + " ns";
        }
        return Math.abs(nanoseconds) < 1e6 ? number(nanoseconds / 1e3) + " µs" : number(nanoseconds / 1e6) + " ms";
    }

    static String size(int bytes) {
        if (bytes % (1 << 30) == 0) {
            return (bytes >> 30) + " GiB";
        }
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + " MiB" : (bytes >> 10) + " KiB";
    }
}
