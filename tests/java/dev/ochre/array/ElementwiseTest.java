package dev.ochre.array;

import static dev.ochre.array.Kind.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each test chooses among its operations by position, so that one kernel serves them all. */
class ElementwiseTest extends WithArrays {
    private record Case<S>(String name, BinaryOperator<S> onDevice, BinaryOperator<Number> inJava) {}

    @ParameterizedTest
    @MethodSource(Kind.ALL)
    <A, S extends DeviceNumbers<A, S>> void arithmeticAndComparisonsAreJavas(Kind<A, S> kind) {
        List<Case<S>> cases = List.of(
                arithmetic(kind, "plus", (x, y) -> x.plus(y), (x, y) -> x + y, (x, y) -> x + y),
                arithmetic(kind, "minus", (x, y) -> x.minus(y), (x, y) -> x - y, (x, y) -> x - y),
                arithmetic(kind, "times", (x, y) -> x.times(y), (x, y) -> x * y, (x, y) -> x * y),
                arithmetic(kind, "div", (x, y) -> x.div(y), (x, y) -> y == 0 ? 0 : x / y, (x, y) -> x / y),
                arithmetic(kind, "rem", (x, y) -> x.rem(y), (x, y) -> y == 0 ? 0 : x % y, (x, y) -> x % y),
                arithmetic(kind, "min", (x, y) -> x.min(y), Math::min, Math::min),
                arithmetic(kind, "max", (x, y) -> x.max(y), Math::max, Math::max),
                arithmetic(kind, "negate", (x, y) -> x.unaryMinus(), (x, y) -> -x, (x, y) -> -x),
                arithmetic(kind, "abs", (x, y) -> x.abs(), (x, y) -> Math.abs(x), (x, y) -> Math.abs(x)),
                arithmetic(kind, "by -1", (x, y) -> x.div(-1), (x, y) -> -x, (x, y) -> -x),
                choice(kind, "<", (x, y) -> x.lessThan(y), (x, y) -> x < y ? x : 3, (x, y) -> x < y ? x : 3),
                choice(kind, "<=", (x, y) -> x.atMost(y), (x, y) -> x <= y ? x : 3, (x, y) -> x <= y ? x : 3),
                choice(kind, ">", (x, y) -> x.greaterThan(y), (x, y) -> x > y ? x : 3, (x, y) -> x > y ? x : 3),
                choice(kind, ">=", (x, y) -> x.atLeast(y), (x, y) -> x >= y ? x : 3, (x, y) -> x >= y ? x : 3),
                choice(kind, "==", (x, y) -> x.equalTo(y), (x, y) -> x == y ? x : 3, (x, y) -> x == y ? x : 3),
                choice(kind, "!=", (x, y) -> x.notEqualTo(y), (x, y) -> x != y ? x : 3, (x, y) -> x != y ? x : 3));

        checkExactly(kind, cases);
    }

    @Test
    void productIsRoundedBeforeItIsAdded() {
        float x = 1 + 0x1p-12f;
        var xs = DeviceFloats.of(context, new float[] {x});

        assertThat(xs.times(xs).minus(1).read()).containsExactly(x * x - 1).doesNotContain(Math.fma(x, x, -1));
    }

    @Test
    void bitsOfIntsAreJavas() {
        checkExactly(
                Kind.INT,
                bitCases(
                        Kind.INT,
                        (x, distance) -> (int) x << distance,
                        (x, distance) -> (int) x >> distance,
                        (x, distance) -> (int) x >>> distance));
    }

    @Test
    void bitsOfLongsAreJavas() {
        checkExactly(
                Kind.LONG,
                bitCases(
                        Kind.LONG,
                        (x, distance) -> x << distance,
                        (x, distance) -> x >> distance,
                        (x, distance) -> x >>> distance));
    }

    private static <A, S extends DeviceIntegers<A, S>> List<Case<S>> bitCases(
            Kind<A, S> kind, LongBinaryOperator left, LongBinaryOperator right, LongBinaryOperator unsigned) {
        DoubleBinaryOperator none = (x, y) -> Double.NaN;
        return List.of(
                arithmetic(kind, "and", (x, y) -> x.and(y), (x, y) -> x & y, none),
                arithmetic(kind, "or", (x, y) -> x.or(y), (x, y) -> x | y, none),
                arithmetic(kind, "xor", (x, y) -> x.xor(y).xor(5), (x, y) -> x ^ y ^ 5, none),
                arithmetic(kind, "not", (x, y) -> x.not(), (x, y) -> ~x, none),
                arithmetic(kind, "<<", (x, y) -> x.shiftLeft(35), (x, y) -> left.applyAsLong(x, 35), none),
                arithmetic(kind, ">>", (x, y) -> x.shiftRight(-3), (x, y) -> right.applyAsLong(x, -3), none),
                arithmetic(
                        kind, ">>>", (x, y) -> x.unsignedShiftRight(67), (x, y) -> unsigned.applyAsLong(x, 67), none));
    }

    @ParameterizedTest
    @MethodSource(Kind.ALL)
    <A, S extends DeviceNumbers<A, S>> void conversionsAreJavasCasts(Kind<A, S> kind) {
        List<Number> values = kind.any(new Random(1), 600);
        S x = kind.upload(context, values);

        // A long holds the bits of each result.
        String bits = "i % 4 == 0 ? a : i % 4 == 1 ? b : i % 4 == 2 ? as_int(c != c ? 7 : c) : as_long(d != d ? 7 : d)";
        long[] results = DeviceLongs.compute(bits, x.toInts(), x.toLongs(), x.toFloats(), x.toDoubles())
                .read();

        for (int i = 0; i < results.length; i++) {
            Number value = values.get(i);
            Number real = Double.isNaN(value.doubleValue()) ? Integer.valueOf(7) : value;
            long[] expected = {
                value.intValue(),
                value.longValue(),
                Float.floatToIntBits(real.floatValue()),
                Double.doubleToLongBits(real.doubleValue())
            };
            assertThat(results[i]).as("cast %d of %s", i % 4, value).isEqualTo(expected[i % 4]);
        }
    }

    @Test
    void functionsOfFloatsAreCloseToJavas() {
        checkFunctions(Kind.FLOAT, 1e-5);
    }

    @Test
    void functionsOfDoublesAreCloseToJavas() {
        checkFunctions(Kind.DOUBLE, 1e-13);
    }

    private <A, S extends DeviceReals<A, S>> void checkFunctions(Kind<A, S> kind, double tolerance) {
        List<Case<S>> cases = List.of(
                function("sqrt", (x, y) -> x.sqrt(), (x, y) -> Math.sqrt(x)),
                function("cbrt", (x, y) -> x.cbrt(), (x, y) -> Math.cbrt(x)),
                function("exp", (x, y) -> x.exp(), (x, y) -> Math.exp(x)),
                function("log", (x, y) -> x.log(), (x, y) -> Math.log(x)),
                function("log10", (x, y) -> x.log10(), (x, y) -> Math.log10(x)),
                function("sin", (x, y) -> x.sin(), (x, y) -> Math.sin(x)),
                function("cos", (x, y) -> x.cos(), (x, y) -> Math.cos(x)),
                function("tan", (x, y) -> x.tan(), (x, y) -> Math.tan(x)),
                function("asin", (x, y) -> x.asin(), (x, y) -> Math.asin(x)),
                function("acos", (x, y) -> x.acos(), (x, y) -> Math.acos(x)),
                function("atan", (x, y) -> x.atan(), (x, y) -> Math.atan(x)),
                function("sinh", (x, y) -> x.sinh(), (x, y) -> Math.sinh(x)),
                function("cosh", (x, y) -> x.cosh(), (x, y) -> Math.cosh(x)),
                function("tanh", (x, y) -> x.tanh(), (x, y) -> Math.tanh(x)),
                function("erf", (x, y) -> x.erf(), (x, y) -> erfBySeries(x)),
                function("floor", (x, y) -> y.floor(), (x, y) -> Math.floor(y)),
                function("ceil", (x, y) -> y.ceil(), (x, y) -> Math.ceil(y)),
                function("rint", (x, y) -> y.rint(), (x, y) -> Math.rint(y)),
                function("pow", (x, y) -> x.pow(y), Math::pow),
                function("atan2", (x, y) -> x.atan2(y), Math::atan2),
                function("hypot", (x, y) -> x.hypot(y), Math::hypot));
        Random random = new Random(2);
        List<Number> xs = random.doubles(420, 0.2, 1).mapToObj(kind::of).toList();
        List<Number> ys =
                random.ints(420, -9, 10).mapToObj(n -> kind.of(n / 4.0)).toList();

        List<Number> results = inTurn(cases, kind.upload(context, xs), kind.upload(context, ys));

        for (int i = 0; i < results.size(); i++) {
            Case<S> chosen = cases.get(i % cases.size());
            double expected = chosen.inJava.apply(xs.get(i), ys.get(i)).doubleValue();
            assertThat(results.get(i).doubleValue())
                    .as("%s of %s, %s", chosen.name, xs.get(i), ys.get(i))
                    .isCloseTo(expected, within(tolerance * Math.max(1, Math.abs(expected))));
        }
    }

    private static double erfBySeries(double x) {
        double sum = 0;
        double term = x;
        for (int n = 0; n < 30; term *= -x * x / ++n) {
            sum += term / (2 * n + 1);
        }
        return 2 / Math.sqrt(Math.PI) * sum;
    }

    @Test
    void logicFollowsItsTables() {
        var p = DeviceBooleans.of(context, new boolean[] {false, false, true, true});
        var x = DeviceFloats.of(context, new float[] {Float.NaN, 1, Float.NEGATIVE_INFINITY, 0});
        var q = x.isFinite();

        int[] tables = DeviceInts.compute(
                        "a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f",
                        p.and(q),
                        p.or(q),
                        p.xor(q),
                        p.not(),
                        p.equalTo(q),
                        x.isNaN())
                .read();

        assertThat(tables).containsExactly(111_000, 1_110, 110, 10_011);
    }

    @Test
    void rangesAndConstantsHaveAnyLength() {
        for (int length : lengths()) {
            assertThat(DeviceInts.range(context, -5, length - 5)
                            .plus(DeviceInts.constant(context, length, 7))
                            .read())
                    .isEqualTo(IntStream.range(2, length + 2).toArray());
        }
        assertThat(DeviceLongs.range(context, 5, -5).length()).isZero();
        assertThat(DeviceLongs.range(context, 0, 1L << 40).slice(1L << 39, 2).read())
                .containsExactly(1L << 39, (1L << 39) + 1);
    }

    @Test
    void expressionTakesArraysNumbersAndThePosition() {
        var x = DeviceFloats.of(context, new float[] {1, 2, 3, 4});

        var mapped = x.map("d ? a * b + c\n + i : 0 // a comment", 10f, DeviceInts.range(context, 100, 104), true);

        assertThat(mapped.slice(1, 3).read()).containsExactly(122, 134, 146);
    }

    @Test
    void errorInAnExpressionPointsIntoIt() {
        var x = DeviceFloats.constant(context, 3, 1);

        assertThatThrownBy(x.map("a + 1").map("a *\n  2 + speed")::sum)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(
                        "error in the expression, at line 2, column 7: use of undeclared identifier 'speed'")
                .hasMessageEndingWith("\n      2 + speed\n          ^");
        assertThatThrownBy(() -> x.reduce("a + ", 0))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("error in the expression, at line 1, column 5: expected expression");
        assertThatThrownBy(x.map("/* \u00b5\u20ac */ speed")::sum)
                .hasMessageStartingWith("error in the expression, at line 1, column 10: use of undeclared");
        assertThatThrownBy(x.map("(float2)(a, a)")::sum)
                .hasMessageStartingWith("error in the expression, at line 1, column 1: returning 'float2'");
    }

    @Test
    void divisionByZeroInAnExpressionSparesTheOtherElements() {
        var x = DeviceInts.of(context, new int[] {6, 6, 6});

        assertThat(x.map("a / b", DeviceInts.of(context, new int[] {2, 0, 3})).read())
                .startsWith(3)
                .endsWith(2);
    }

    @Test
    void numberThatAnIntegerCannotHoldIsRefused() {
        var x = DeviceInts.range(context, 0, 3);

        assertThatThrownBy(() -> x.times(0.5)).hasMessageStartingWith("an array of ints cannot hold 0.5");
        assertThatThrownBy(() -> x.plus(1L << 31)).hasMessageStartingWith("an array of ints cannot hold 2147483648");
        assertThatThrownBy(() -> x.toLongs().plus(0x1p63)).hasMessageStartingWith("an array of longs cannot hold");
        assertThatThrownBy(() -> x.toLongs().plus(Double.NaN)).hasMessageStartingWith("an array of longs cannot hold");
        assertThatThrownBy(() -> x.div(0)).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> x.rem(0)).isInstanceOf(ArithmeticException.class);
    }

    /** A double's result, rounded to a float, is the float's result for each of these operations. */
    private static <A, S extends DeviceNumbers<A, S>> Case<S> arithmetic(
            Kind<A, S> kind,
            String name,
            BinaryOperator<S> onDevice,
            LongBinaryOperator ofIntegers,
            DoubleBinaryOperator ofReals) {
        return new Case<>(
                name,
                onDevice,
                kind.isReal()
                        ? (x, y) -> kind.of(ofReals.applyAsDouble(x.doubleValue(), y.doubleValue()))
                        : (x, y) -> kind.of(ofIntegers.applyAsLong(x.longValue(), y.longValue())));
    }

    private static <A, S extends DeviceNumbers<A, S>> Case<S> choice(
            Kind<A, S> kind,
            String name,
            BiFunction<S, S, DeviceBooleans> test,
            LongBinaryOperator ofIntegers,
            DoubleBinaryOperator ofReals) {
        return arithmetic(kind, name, (x, y) -> test.apply(x, y).select(x, 3), ofIntegers, ofReals);
    }

    private static <S> Case<S> function(String name, BinaryOperator<S> onDevice, DoubleBinaryOperator inJava) {
        return new Case<>(name, onDevice, (x, y) -> inJava.applyAsDouble(x.doubleValue(), y.doubleValue()));
    }

    /** On every pair of edges, and on random pairs. */
    private <A, S extends DeviceNumbers<A, S>> void checkExactly(Kind<A, S> kind, List<Case<S>> cases) {
        Random random = new Random(3);
        List<Number> xs = new ArrayList<>();
        List<Number> ys = new ArrayList<>();
        for (Number x : kind.edges()) {
            for (Number y : kind.edges()) {
                cases.forEach(each -> xs.add(kind.of(x)));
                cases.forEach(each -> ys.add(kind.of(y)));
            }
        }
        xs.addAll(kind.any(random, many / 10));
        ys.addAll(kind.any(random, many / 10));

        List<Number> results = inTurn(cases, kind.upload(context, xs), kind.upload(context, ys));

        for (int i = 0; i < xs.size(); i++) {
            Case<S> chosen = cases.get(i % cases.size());
            assertThat(results.get(i))
                    .as("%s of %s, %s", chosen.name, xs.get(i), ys.get(i))
                    .isEqualTo(chosen.inJava.apply(xs.get(i), ys.get(i)));
        }
    }

    private <A, S extends DeviceNumbers<A, S>> List<Number> inTurn(List<Case<S>> cases, S x, S y) {
        var turn = DeviceInts.range(context, 0, (int) x.length()).rem(cases.size());
        S chosen = x;
        for (int i = 0; i < cases.size(); i++) {
            chosen = turn.equalTo(i).select(cases.get(i).onDevice.apply(x, y), chosen);
        }
        return drain(chosen);
    }
}
