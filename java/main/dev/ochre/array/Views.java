package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.array.Node.Load;
import java.util.List;
import java.util.function.Supplier;

/** Arrays from buffers, and from nothing. */
final class Views {
    private static final List<String> COMPONENTS = List.of("x", "y", "z", "w");

    private Views() {}

    static Expression of(Scalar type, DeviceBuffer<?> buffer) {
        return view(type, buffer, buffer.type(), 0);
    }

    /** {@code path} names a member or a component, with dots between the levels. */
    static Expression ofField(Scalar type, DeviceBuffer<?> buffer, String path) {
        ElementType<?> within = buffer.type();
        int offset = 0;
        for (String name : path.split("\\.", -1)) {
            List<String> names = within.width() > 1
                    ? COMPONENTS.subList(0, Math.min(COMPONENTS.size(), within.width()))
                    : within.fields().stream().map(ElementType.Field::name).toList();
            int index = names.indexOf(name);
            if (index < 0) {
                throw new IllegalArgumentException(within + " has no field \"" + name + "\"; it has " + names);
            }
            if (within.width() > 1) {
                within = within.scalar();
                offset += index * within.bytes();
            } else {
                ElementType.Field field = within.fields().get(index);
                if (!field.lengths().isEmpty()) {
                    throw new IllegalArgumentException("the field \"" + name + "\" is an array, not a single number");
                }
                within = field.type();
                offset += field.offset();
            }
        }
        return view(type, buffer, within, offset);
    }

    private static Expression view(Scalar type, DeviceBuffer<?> buffer, ElementType<?> stored, int fieldOffset) {
        Scalar loaded = Scalar.holding(stored);
        requireAligned(buffer, stored.bytes());
        Load load = new Load(
                loaded,
                stored,
                Memory.borrowing(buffer),
                buffer.offsetBytes() + fieldOffset,
                buffer.type().bytes());
        Expression view = Expression.of(Engine.of(buffer.context()), buffer.length(), load);
        return stored == ElementType.ULONG && type.isReal()
                ? view.apply(type, "(" + type.code + ")(ulong)$0")
                : view.as(type);
    }

    /** A GPU faults on a number whose address is not a multiple of its size. */
    static void requireAligned(DeviceBuffer<?> buffer, int bytes) {
        if (buffer.offsetBytes() % bytes != 0) {
            throw new IllegalArgumentException("the " + buffer + " starts at byte " + buffer.offsetBytes()
                    + ", but its elements must start at a multiple of " + bytes);
        }
    }

    static Expression copyOf(Context context, Scalar type, Supplier<DeviceBuffer<?>> upload) {
        Engine engine = Engine.of(context);
        engine.requireSupport(type);
        DeviceBuffer<?> buffer = upload.get();
        return Expression.owning(engine, type, buffer.length(), new Memory(buffer, buffer::close));
    }

    static Expression constant(Context context, Scalar type, long length, Number value) {
        return Expression.of(Engine.of(context), length, new Node.Constant(type, type.argument(value)));
    }

    /** As {@link java.util.stream.LongStream#range}, it is empty unless {@code end} is the greater. */
    static Expression range(Context context, long start, long end) {
        long length = end > start ? end - start : 0;
        if (length < 0) {
            throw new IllegalArgumentException("the range from " + start + " to " + end + " is too long");
        }
        return Expression.of(Engine.of(context), length, new Node.Position(start));
    }
}
