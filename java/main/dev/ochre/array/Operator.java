package dev.ochre.array;

/** Java's operators in OpenCL C, as {@link Node.Apply} writes code. There, only unsigned arithmetic may overflow. */
enum Operator {
    PLUS("($T)(($U)$0 + ($U)$1)", "$0 + $1"),
    MINUS("($T)(($U)$0 - ($U)$1)", "$0 - $1"),
    TIMES("($T)(($U)$0 * ($U)$1)", "$0 * $1"),
    // A processor traps on a divisor of 0, and on the least value divided by -1.
    DIV("$1 == 0 ? 0 : $1 == -1 ? ($T)-($U)$0 : $0 / $1", "$0 / $1"),
    REM("$1 == 0 || $1 == -1 ? 0 : $0 % $1", "fmod($0, $1)"),
    NEGATE("($T)-($U)$0", "-$0"),
    ABS("($T)abs($0)", "fabs($0)"),
    // Each of the two choices is the second operand for a NaN or for equal zeros, so their bits together hold both.
    MIN("$0 < $1 ? $0 : $1", "as_$T(as_$U($0 < $1 ? $0 : $1) | as_$U($1 < $0 ? $1 : $0))"),
    MAX("$0 > $1 ? $0 : $1", "-as_$T(as_$U(-$0 < -$1 ? -$0 : -$1) | as_$U(-$1 < -$0 ? -$1 : -$0))"),
    /** As {@link Double#equals} has it. */
    SAME("$0 == $1", "(as_$U($0) == as_$U($1)) | (($0 != $0) & ($1 != $1))"),
    /** Bits whose unsigned order is that of {@link java.util.Arrays#sort}. */
    KEY("key_of_$T(as_$U($0))", "key_of_$T(as_$U($0))");

    private final String forIntegers;
    private final String forReals;

    Operator(String forIntegers, String forReals) {
        this.forIntegers = forIntegers;
        this.forReals = forReals;
    }

    String code(Scalar type) {
        return type.isReal() ? forReals : forIntegers;
    }

    /** Java's cast. */
    static String conversion(Scalar from, Scalar to) {
        if (to == Scalar.BOOLEAN) {
            return "$0 != 0";
        }
        return from.isReal() && !to.isReal() ? "$0 != $0 ? 0 : convert_" + to.code + "_sat($0)" : "(" + to.code + ")$0";
    }

    /** Puts a type and operands into code. */
    static String expand(String code, Scalar type, String... operands) {
        String expanded = code.replace("$T", type.code).replace("$U", type.bits);
        for (int i = 0; i < operands.length; i++) {
            expanded = expanded.replace("$" + i, operands[i]);
        }
        return expanded;
    }
}
