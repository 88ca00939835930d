package dev.ochre;

import dev.ochre.Parameter.Kind;
import dev.ochre.internal.result.Tokens;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jocl.cl_mem;
import org.jocl.cl_sampler;
import org.jspecify.annotations.Nullable;

/** Which Java values a kernel's parameter takes, and their bytes. */
final class ArgumentRule {
    enum Special {
        KEEP
    }

    /** Far above the 4 KiB or so that devices allow for all of a kernel's arguments. */
    private static final int MAX_VALUE_BYTES = 1 << 20;

    private static final int FLOAT_DIGITS = 24;
    private static final int DOUBLE_DIGITS = 53;

    private final Parameter parameter;
    private final StructCheck structs;
    private final Kind kind;
    /** The type of the value, or of what it points to, if that is built in. */
    private final @Nullable ElementType<?> element;

    private final boolean unsigned;
    /** The type that last passed {@link #holds}. Any thread's value will do. */
    private @Nullable ElementType<?> lastHeld;

    ArgumentRule(Parameter parameter, StructCheck structs) {
        this.parameter = parameter;
        this.structs = structs;
        this.kind = parameter.kind();
        this.element = parameter.elementType().orElse(null);
        this.unsigned = element != null && element.openClName().startsWith("u");
    }

    /** Appends {@code argument} to the packet, or returns false if it does not suit this parameter. */
    boolean encode(@Nullable Object argument, Packet packet) {
        if (argument == Special.KEEP) {
            packet.keep();
            return true;
        }
        if (argument == null) {
            packet.handle(0);
            return takesBuffer() || kind == Kind.UNKNOWN;
        }
        return switch (kind) {
            case VALUE, QUEUE -> value(argument, packet);
            case GLOBAL, CONSTANT -> buffer(argument, packet);
            case LOCAL -> local(argument, packet);
            case IMAGE -> image(argument, packet);
            case PIPE -> argument instanceof cl_mem && raw(argument, packet);
            case SAMPLER -> sampler(argument, packet);
            case UNKNOWN ->
                buffer(argument, packet)
                        || struct(argument, packet)
                        || image(argument, packet)
                        || sampler(argument, packet);
        };
    }

    private boolean takesBuffer() {
        return kind == Kind.GLOBAL || kind == Kind.CONSTANT;
    }

    private boolean value(Object argument, Packet packet) {
        if (element == null) {
            // A typedef that the compiler has not explained may be a sampler.
            return struct(argument, packet) || (parameter.bytes == 0 && sampler(argument, packet));
        }
        if (!parameter.standsFor.isEmpty() && isInBytes(element, argument)) {
            // Release 21868de took a typedef's value in no other form if it was a vector of three.
            return struct(argument, packet);
        }
        return element.width() == 1 ? scalar(element, argument, packet) : vector(element, argument, packet);
    }

    /** Whether it is a value of the type as the device stores it, with any padding. */
    private static boolean isInBytes(ElementType<?> type, Object argument) {
        ElementType<?> arrayType = ElementType.ofArray(argument);
        return (argument instanceof ByteBuffer || (arrayType != null && hasScalarsOf(type, arrayType)))
                && bytesOf(argument) == type.bytes();
    }

    private boolean scalar(ElementType<?> type, Object argument, Packet packet) {
        if (type == ElementType.FLOAT) {
            if (argument instanceof Float || isExact(argument, FLOAT_DIGITS)) {
                packet.scalar(Float.floatToRawIntBits(((Number) argument).floatValue()), Float.BYTES);
                return true;
            }
            return false;
        }
        if (type == ElementType.DOUBLE) {
            if (argument instanceof Double || argument instanceof Float || isExact(argument, DOUBLE_DIGITS)) {
                packet.scalar(Double.doubleToRawLongBits(((Number) argument).doubleValue()), Double.BYTES);
                return true;
            }
            return false;
        }
        int given = integerBytes(argument);
        if (type == ElementType.HALF && given != Short.BYTES) {
            return half(argument, packet);
        }
        if (given == 0) {
            return false;
        }
        // An integer of the parameter's own size passes as its bits: that is how Java writes large unsigned values.
        long value = integerValue(argument);
        packet.scalar(value, type.bytes());
        return given == type.bytes() || isInRange(value, type.bytes() * Byte.SIZE);
    }

    private static boolean half(Object argument, Packet packet) {
        if (!(argument instanceof Float || isExact(argument, FLOAT_DIGITS))) {
            return false;
        }
        float value = ((Number) argument).floatValue();
        short bits = Half.fromFloat(value);
        packet.scalar(bits, Short.BYTES);
        return argument instanceof Float || Half.toFloat(bits) == value;
    }

    /** Whether it is an integer that so many binary digits hold, with an exponent. */
    private static boolean isExact(Object argument, int digits) {
        if (!(argument instanceof Number number) || integerBytes(argument) == 0) {
            return false;
        }
        long value = number.longValue();
        long magnitude = value < 0 ? -value : value;
        return Long.SIZE - Long.numberOfLeadingZeros(magnitude) - Long.numberOfTrailingZeros(magnitude) <= digits;
    }

    private boolean isInRange(long value, int bits) {
        if (bits == Long.SIZE) {
            return !unsigned || value >= 0;
        }
        return unsigned ? value >>> bits == 0 : value >> (bits - 1) == value >> (Long.SIZE - 1);
    }

    private static boolean vector(ElementType<?> type, Object argument, Packet packet) {
        if (argument instanceof Record record) {
            ElementType<?> given = RecordTypes.of(record.getClass());
            packet.struct(ElementType.encode(record));
            return given.width() == type.width() && hasScalarsOf(type, given);
        }
        ElementType<?> given = ElementType.ofArray(argument);
        if (given == null || Array.getLength(argument) != type.width()) {
            return false;
        }
        if (type.scalar() == ElementType.HALF && argument instanceof float[] floats) {
            short[] halves = new short[floats.length];
            for (int i = 0; i < floats.length; i++) {
                halves[i] = Half.fromFloat(floats[i]);
            }
            return vector(type, halves, packet);
        }
        packet.vector(argument, given.bytes(), type.width() == 3 ? 4 : type.width());
        return hasScalarsOf(type, given);
    }

    private boolean buffer(Object argument, Packet packet) {
        if (argument instanceof DeviceBuffer<?> buffer && holds(buffer.type()) && !isLessThanAStruct(buffer)) {
            packet.handle(buffer.standalone().token());
            return true;
        }
        return argument instanceof cl_mem && raw(argument, packet);
    }

    private boolean isLessThanAStruct(DeviceBuffer<?> buffer) {
        return element == null && buffer.length() > 0 && buffer.type().bytes(buffer.length()) < parameter.bytes;
    }

    private boolean local(Object argument, Packet packet) {
        if (argument instanceof LocalMemory memory && holds(memory.type)) {
            packet.local(memory.bytes);
            return true;
        }
        return false;
    }

    private boolean image(Object argument, Packet packet) {
        if (argument instanceof DeviceImage<?> image
                && (parameter.imageType == 0 || parameter.imageType == image.imageType())) {
            packet.handle(image.token());
            return true;
        }
        return argument instanceof cl_mem && raw(argument, packet);
    }

    private static boolean sampler(Object argument, Packet packet) {
        if (argument instanceof Sampler sampler) {
            packet.handle(sampler.token());
            return true;
        }
        return argument instanceof cl_sampler && raw(argument, packet);
    }

    private static boolean raw(Object handle, Packet packet) {
        packet.handle(Tokens.of(handle));
        return true;
    }

    /** Takes a record, or plain bytes of the right size. */
    private boolean struct(Object argument, Packet packet) {
        long bytes = bytesOf(argument);
        if (bytes < 0 || bytes > MAX_VALUE_BYTES || (parameter.bytes != 0 && bytes != parameter.bytes)) {
            return false;
        }
        ElementType<?> arrayType = ElementType.ofArray(argument);
        if (argument instanceof Record record) {
            if (!holds(RecordTypes.of(record.getClass()))) {
                return false;
            }
            packet.struct(ElementType.encode(record));
        } else if (argument instanceof ByteBuffer buffer) {
            packet.struct(buffer);
            return buffer.order().equals(ByteOrder.nativeOrder());
        } else if (arrayType != null) {
            packet.vector(argument, arrayType.bytes(), Array.getLength(argument));
        } else if (argument instanceof Float value) {
            packet.scalar(Float.floatToRawIntBits(value), Float.BYTES);
        } else if (argument instanceof Double value) {
            packet.scalar(Double.doubleToRawLongBits(value), Double.BYTES);
        } else {
            packet.scalar(integerValue(argument), (int) bytes);
        }
        return true;
    }

    /** The size of a value, or -1 for anything else. */
    private static long bytesOf(Object argument) {
        if (argument instanceof Record) {
            return RecordTypes.of(argument.getClass()).bytes();
        }
        if (argument instanceof ByteBuffer buffer) {
            return buffer.remaining();
        }
        if (argument instanceof Float || argument instanceof Double) {
            return argument instanceof Float ? Float.BYTES : Double.BYTES;
        }
        ElementType<?> arrayType = ElementType.ofArray(argument);
        if (arrayType != null) {
            return arrayType.bytes(Array.getLength(argument));
        }
        return integerBytes(argument) == 0 ? -1 : integerBytes(argument);
    }

    /** The size of a boxed integer, or 0 for anything else. */
    private static int integerBytes(Object argument) {
        if (argument instanceof Integer) {
            return Integer.BYTES;
        }
        if (argument instanceof Long) {
            return Long.BYTES;
        }
        if (argument instanceof Short || argument instanceof Character) {
            return Short.BYTES;
        }
        return argument instanceof Byte || argument instanceof Boolean ? 1 : 0;
    }

    private static long integerValue(Object argument) {
        if (argument instanceof Number number) {
            return number.longValue();
        }
        return argument instanceof Character character ? character.charValue() : argument.equals(true) ? 1 : 0;
    }

    /** Whether memory of this type can be seen through the parameter. */
    private boolean holds(ElementType<?> type) {
        if (type == element || type == lastHeld) {
            return true;
        }
        boolean holds;
        if (element == null) {
            holds = difference(type) == null;
        } else {
            // Scalars may be seen as vectors and the reverse, unless the padding of three components would show.
            boolean fitsWidth =
                    type.width() == 1 || type.bytes() == element.bytes() || (element.width() == 1 && type.width() != 3);
            holds = fitsWidth && hasScalarsOf(element, type);
        }
        if (holds) {
            lastHeld = type;
        }
        return holds;
    }

    /** How a type differs from the parameter's struct, in words; null if no difference is known. */
    private @Nullable String difference(ElementType<?> type) {
        if (type.isStruct()) {
            return structs.difference(parameter, type);
        }
        // A flat array may hold any struct, but not with padding or a record's end at another place in each.
        boolean isFlat = type.primitive != null && type.width() != 3;
        return isFlat || parameter.bytes % type.bytes() == 0
                ? null
                : type + " has " + type.bytes() + " bytes, but the kernel's struct has " + parameter.bytes;
    }

    /** Whether two types' scalars differ at most in sign, or one is a half and the other holds its bits. */
    static boolean hasScalarsOf(ElementType<?> wanted, ElementType<?> given) {
        ElementType<?> first = wanted.scalar();
        ElementType<?> second = given.scalar();
        return first == second || (isBits(first) && isBits(second) && first.bytes() == second.bytes());
    }

    private static boolean isBits(ElementType<?> scalar) {
        return scalar.isIntegral() || scalar == ElementType.HALF;
    }

    /** Describes an argument that {@link #encode} has refused. */
    String misfit(@Nullable Object argument) {
        if (argument == null) {
            return "null";
        }
        ElementType<?> arrayType = ElementType.ofArray(argument);
        String given;
        if (arrayType != null) {
            given = arrayType + "[" + Array.getLength(argument) + "]";
        } else if (argument instanceof DeviceMemory || argument instanceof LocalMemory) {
            given = argument.toString();
        } else {
            given = argument instanceof ByteBuffer
                    ? "ByteBuffer"
                    : argument.getClass().getSimpleName();
        }
        String standsFor = element == null || parameter.standsFor.isEmpty()
                ? ""
                : "; " + parameter.askedType + " is " + parameter.standsFor;
        return (given.matches("(?i)[aeio].*") ? "an " : "a ") + given + reason(argument) + standsFor;
    }

    private String reason(Object argument) {
        if (takesBuffer() && argument.getClass().isArray()) {
            return "; copy it to the device with context.buffer(array)";
        }
        if (kind == Kind.LOCAL && !(argument instanceof LocalMemory)) {
            return "; use LocalMemory.of";
        }
        if (element == null
                || (kind == Kind.VALUE
                        && argument instanceof ByteBuffer
                        && isInBytes(element, argument)
                        && !parameter.standsFor.isEmpty())) {
            return reasonOfStruct(argument);
        }
        ElementType<?> type = typeOf(argument);
        if (type != null && type.isStruct() && type.fields().size() == element.width() && element.width() > 1) {
            return "; a record is a struct unless it has @StoredAs(\"" + element.openClName() + "\")";
        }
        if (takesBuffer() && type != null && type.width() == 3 && element.width() == 1 && hasScalarsOf(element, type)) {
            return ", whose vectors take the room of four; if the kernel allows for that, use viewAs";
        }
        if (kind != Kind.VALUE || element.width() > 1 || integerBytes(argument) == 0) {
            return "";
        }
        if (element.isIntegral()) {
            return " of " + integerValue(argument) + ", which is out of its range";
        }
        return argument instanceof Number ? " of " + argument + ", which it cannot hold exactly" : "";
    }

    /** The type of a record or of memory, if the parameter takes that kind of argument. */
    private @Nullable ElementType<?> typeOf(Object argument) {
        if ((kind == Kind.VALUE || kind == Kind.UNKNOWN) && argument instanceof Record) {
            return RecordTypes.of(argument.getClass());
        }
        if (takesBuffer() && argument instanceof DeviceBuffer<?> buffer) {
            return buffer.type();
        }
        return kind == Kind.LOCAL && argument instanceof LocalMemory memory ? memory.type : null;
    }

    private String reasonOfStruct(Object argument) {
        boolean takesValue = kind == Kind.VALUE || kind == Kind.UNKNOWN;
        ElementType<?> type = typeOf(argument);
        String difference = type != null ? difference(type) : null;
        if (difference != null) {
            return ": " + difference;
        }
        if (takesBuffer() && argument instanceof DeviceBuffer) {
            return ", which is less than one struct of " + parameter.bytes + " bytes";
        }
        long bytes = takesValue ? bytesOf(argument) : -1;
        if (bytes >= 0 && parameter.bytes != 0 && bytes != parameter.bytes) {
            return " of " + bytes + " bytes, but the struct has " + parameter.bytes;
        }
        if (takesValue
                && argument instanceof ByteBuffer buffer
                && !buffer.order().equals(ByteOrder.nativeOrder())) {
            return " in " + buffer.order() + " order; call order(ByteOrder.nativeOrder()) before filling it";
        }
        return "";
    }
}
