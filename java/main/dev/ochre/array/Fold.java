package dev.ochre.array;

import java.util.Objects;

/** What a reduction or a scan adds up, and how. {@code folds.cl} has the kinds. */
record Fold(Kind kind, String operator, boolean isUsers, Number identity) {
    enum Kind {
        ELEMENTS,
        COUNT,
        MOMENTS,
        BITS,
        SEGMENTS
    }

    static Fold of(Operator operator, Scalar type, Number identity) {
        return new Fold(Kind.ELEMENTS, operator.code(type), false, type.argument(identity));
    }

    static Fold sum(Scalar type) {
        return of(Kind.ELEMENTS, type);
    }

    static Fold of(Kind kind, Scalar type) {
        return new Fold(kind, Operator.PLUS.code(type), false, type.argument(0));
    }

    static Fold users(String operator, Scalar type, Number identity) {
        return new Fold(Kind.ELEMENTS, Objects.requireNonNull(operator, "operator"), true, type.argument(identity));
    }

    /** Whether the elements may be taken in any order, which is faster. */
    boolean isCommutative() {
        return !isUsers && kind != Kind.SEGMENTS;
    }

    String shape() {
        return kind + (isUsers ? " U" : " A") + operator.length() + ":" + operator;
    }

    /** Writes the kernels {@code finish} and, if this is commutative, {@code totals}. */
    ProgramText writeTo(ProgramText text, Scalar type) {
        String operate = isUsers
                ? text.function(type, type.code + " a, " + type.code + " b", operator) + "(x, y)"
                : Operator.expand(operator, type, "x", "y");
        if (kind == Kind.ELEMENTS && !isUsers && operator.equals(Operator.PLUS.code(type))) {
            text.define("SUMMAND", type.isReal() ? type.code : type.bits);
        }
        return text.line("INLINE A operate(A x, A y) { return " + operate + "; }")
                .define("BITS_OF(x)", "as_" + type.bits + "(x)")
                .define("FOLDS_" + kind, true)
                .define("IS_COMMUTATIVE", isCommutative())
                .include("folds.cl")
                .include("totals.cl");
    }
}
