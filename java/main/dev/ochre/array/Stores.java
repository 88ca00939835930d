package dev.ochre.array;

import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.array.Node.Load;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Computes an expression into memory. */
final class Stores {
    private Stores() {}

    static Expression stored(Expression values) {
        return Expression.filled(
                values.engine,
                values.type(),
                values.length,
                memory -> store(values, memory, 0, values.type().element()));
    }

    /** Elements that have a {@link Expression#load()}. Closing them frees only what this stored. */
    static Expression inMemory(Expression values) {
        return values.plainLoad() != null ? values.borrowed() : stored(values);
    }

    static void into(Expression values, DeviceBuffer<?> target) {
        Memory memory = targetFor(values, target);
        if (target.length() != values.length) {
            throw new IllegalArgumentException("cannot store " + values.length + " elements into the " + target);
        }
        ElementType<?> type = target.type();
        // A work-item may overwrite just the elements that it has read itself.
        Predicate<Load> isInPlace = load -> load.memory().root() == memory.root()
                && load.offset() == target.offsetBytes()
                && load.stride() == type.bytes();
        try (Expression safe = apartFrom(target, values.as(Scalar.holding(type)), isInPlace)) {
            store(safe, memory, target.offsetBytes(), type);
        }
    }

    static Memory targetFor(Expression values, DeviceBuffer<?> target) {
        values.requireContextOf(Engine.of(target.context()));
        Views.requireAligned(target, target.type().scalar().alignment());
        return Memory.borrowing(target);
    }

    /** The elements, stored first if writing to {@code target} could change them. */
    static Expression apartFrom(DeviceBuffer<?> target, Expression values, Predicate<Load> isHarmless) {
        for (Node node : Node.inOrder(values.node)) {
            if (node instanceof Load load) {
                load.memory().requireOpen();
                if (!isHarmless.test(load) && load.memory().buffer.overlaps(target)) {
                    return stored(values);
                }
            }
        }
        return values.borrowed();
    }

    static void store(Expression values, Memory target, long offset, ElementType<?> type) {
        Engine engine = values.engine;
        Fusion fusion = new Fusion(values);
        boolean isAligned = !engine.geometry.isSerial() && offset % ((long) Fusion.VECTOR * type.bytes()) == 0;
        Programs.Compiled program = engine.programs.get(
                "store " + type + isAligned + fusion.shape(),
                text -> fusion.writeTo(text).putting(type, isAligned).include("store.cl"));
        engine.launch(
                program.kernel("store"),
                engine.geometry.splitIntoPacks(values.length),
                fusion,
                target.handle(),
                offset);
    }

    /** A new buffer, whose elements {@code fill} writes. */
    static <A> DeviceBuffer<A> newBuffer(
            Engine engine, ElementType<A> type, long length, Consumer<DeviceBuffer<A>> fill) {
        DeviceBuffer<A> buffer = engine.context.unfilledBuffer(type, length);
        try {
            fill.accept(buffer);
            return buffer;
        } catch (RuntimeException | Error failure) {
            buffer.close();
            throw failure;
        }
    }

    static <A> A read(Expression values, ElementType<A> type) {
        if (values.length > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException(values.length + " elements do not fit in a Java array; read slices");
        }
        try (Expression stored = inMemory(values);
                DeviceBuffer<byte[]> bytes = stored.load().memory().root().viewAs(ElementType.BYTE)) {
            return bytes.slice(stored.load().offset(), values.length * type.bytes())
                    .viewAs(type)
                    .read();
        }
    }
}
