package dev.ochre.array;

import dev.ochre.ElementType;
import dev.ochre.array.Node.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An array without its Java type: a length, and how to compute an element. */
final class Expression implements AutoCloseable {
    /** Bounds the time to compile, and the depth of recursion. */
    static final int MAX_OPERATIONS = 100;
    /** A kernel takes two expressions, and every device allows it 128 arguments of 8 bytes. */
    static final int MAX_ARGUMENTS = 56;
    /** They are called a to h, and i is the position. */
    private static final int MAX_USER_OPERANDS = 8;
    /** Far above any memory; below it, no position or offset overflows. */
    private static final long MAX_LENGTH = 1L << 44;

    final Engine engine;
    final long length;
    final Node node;
    /** What closing this frees. */
    private final @Nullable Memory owned;

    private Expression(Engine engine, long length, Node node, @Nullable Memory owned) {
        this.engine = engine;
        this.length = length;
        this.node = node;
        this.owned = owned;
    }

    static Expression of(Engine engine, long length, Node node) {
        requireLength(length);
        engine.requireSupport(node.type());
        return new Expression(engine, length, node, null);
    }

    static void requireLength(long length) {
        if (length < 0 || length > MAX_LENGTH) {
            throw new IllegalArgumentException("an array has from 0 to 2^44 elements, not " + length);
        }
    }

    static Expression owning(Engine engine, Scalar type, long length, Memory memory) {
        return new Expression(engine, length, new Load(type, type.element(), memory, 0, type.bytes()), memory);
    }

    /** A new array in memory, whose elements {@code fill} writes. */
    static Expression filled(Engine engine, Scalar type, long length, Consumer<Memory> fill) {
        Memory memory = engine.blocks.take(length, type.bytes());
        try {
            fill.accept(memory);
            return owning(engine, type, length, memory);
        } catch (RuntimeException | Error failure) {
            memory.close();
            throw failure;
        }
    }

    Scalar type() {
        return node.type();
    }

    /** The same elements, for a holder that must not free them. */
    Expression borrowed() {
        return with(node);
    }

    /** These elements, for a holder that frees {@code source} when it is done. */
    Expression takingOver(Expression source) {
        return new Expression(engine, length, node, source.owned);
    }

    /** The elements as they lie side by side in memory in their own type, if they do. */
    @Nullable
    Load plainLoad() {
        ElementType<?> own = type().element();
        return node instanceof Load load && load.isDense() && load.stored() == own ? load : null;
    }

    Load load() {
        return Objects.requireNonNull(plainLoad());
    }

    Expression constant(Scalar type, Number value) {
        return with(new Node.Constant(type, type.argument(value)));
    }

    Expression constant(Number value) {
        return constant(type(), value);
    }

    Expression positions() {
        return with(new Node.Position(0));
    }

    Expression slice(long start, long count) {
        Objects.checkFromIndexSize(start, count, length);
        return of(engine, count, node.skip(start));
    }

    Expression as(Scalar type) {
        return type == type() ? borrowed() : apply(type, Operator.conversion(type(), type));
    }

    Expression apply(Operator operator, Expression... others) {
        return apply(type(), operator.code(type()), others);
    }

    /** This is the first operand of {@code code}. */
    Expression apply(Scalar result, String code, Expression... others) {
        List<Expression> operands = new ArrayList<>(others.length + 1);
        operands.add(this);
        operands.addAll(List.of(others));
        return combine(result, code, false, operands);
    }

    /** The user's code, on this and further arrays or numbers. */
    Expression map(Scalar result, String code, Object... others) {
        if (others.length >= MAX_USER_OPERANDS) {
            throw new IllegalArgumentException(
                    "an expression takes up to 8 operands, a to h, but was given " + (others.length + 1));
        }
        List<Expression> operands = new ArrayList<>(List.of(this));
        for (Object other : others) {
            operands.add(operand(other));
        }
        operands.add(positions());
        return combine(result, Objects.requireNonNull(code, "expression"), true, operands);
    }

    private Expression operand(Object given) {
        if (given instanceof DeviceArray<?, ?> array) {
            return array.expression;
        }
        if (given instanceof Boolean flag) {
            return constant(Scalar.BOOLEAN, flag ? 1 : 0);
        }
        if (given instanceof Float || given instanceof Double) {
            return constant(given instanceof Float ? Scalar.FLOAT : Scalar.DOUBLE, (Number) given);
        }
        if (given instanceof Long || given instanceof Integer || given instanceof Short || given instanceof Byte) {
            return constant(given instanceof Long ? Scalar.LONG : Scalar.INT, (Number) given);
        }
        throw new IllegalArgumentException(
                "an operand is a device array, a primitive number or a boolean, not " + given);
    }

    /** Stores operands, the largest first, until the whole fits in a kernel. */
    private Expression combine(Scalar result, String code, boolean isUsers, List<Expression> operands) {
        operands.forEach(this::requireAlike);
        while (true) {
            Node whole = new Node.Apply(
                    result, code, isUsers, operands.stream().map(it -> it.node).toList());
            if (fullness(whole) <= 1) {
                return with(whole);
            }
            Expression largest = operands.stream()
                    .max((x, y) -> Double.compare(fullness(x.node), fullness(y.node)))
                    .orElseThrow();
            Expression stored = Stores.stored(largest);
            operands.replaceAll(it -> it == largest ? stored : it);
        }
    }

    /** The share of a kernel's room that a node takes. */
    private static double fullness(Node root) {
        double operations = 0;
        double arguments = 0;
        for (Node node : Node.inOrder(root)) {
            operations += node instanceof Node.Apply ? 1 : 0;
            arguments += node.argumentCount();
        }
        return Math.max(operations / MAX_OPERATIONS, arguments / MAX_ARGUMENTS);
    }

    private Expression with(Node other) {
        return of(engine, length, other);
    }

    void requireAlike(Expression other) {
        requireContextOf(other.engine);
        if (other.length != length) {
            throw new IllegalArgumentException("the arrays differ in length: " + length + " and " + other.length);
        }
    }

    void requireContextOf(Engine other) {
        if (other != engine) {
            throw new IllegalArgumentException(
                    "the operands belong to different contexts; copy one across with DeviceBuffer.copyTo");
        }
    }

    void requireElements(String result) {
        if (length == 0) {
            throw new NoSuchElementException("an empty array has no " + result);
        }
    }

    @Override
    public void close() {
        if (owned != null) {
            owned.close();
        }
    }
}
