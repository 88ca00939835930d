package dev.ochre;

import static org.jocl.CL.CL_KERNEL_NUM_ARGS;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.ParameterFact;
import dev.ochre.internal.Protocol.ParameterText;
import dev.ochre.internal.Protocol.Scalar;
import dev.ochre.internal.Protocol.Takes;
import dev.ochre.internal.cache.CacheEntry.Declaration;
import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_sampler;
import org.jspecify.annotations.Nullable;

/** The rules for which Java values a kernel's parameter takes. The core says what the parameter is. */
final class Parameter {
    enum Special {
        KEEP
    }

    /** Far above the 4 KiB or so that devices allow for all of a kernel's arguments. */
    private static final int MAX_VALUE_BYTES = 1 << 20;

    /** What a program cache stores. */
    final Declaration declaration;

    private final String text;
    /** One of {@link Takes}. */
    private final int takes;
    /** The type of the value, or of what it points to, if that is built in. */
    private final @Nullable ElementType<?> element;

    private final int width;
    private final boolean unsigned;
    private final boolean half;
    private final int imageType;

    private Parameter(int[] facts, String[] texts) {
        this.declaration = new Declaration(
                facts[ParameterFact.ADDRESS_SPACE], texts[ParameterText.TYPE_NAME], texts[ParameterText.NAME]);
        this.text = texts[ParameterText.DECLARATION];
        this.takes = facts[ParameterFact.TAKES];
        this.element = elementOf(facts[ParameterFact.SCALAR]);
        this.width = facts[ParameterFact.WIDTH];
        this.unsigned = facts[ParameterFact.IS_UNSIGNED] != 0;
        this.half = facts[ParameterFact.SCALAR] == Scalar.HALF;
        this.imageType = facts[ParameterFact.IMAGE_TYPE];
    }

    static List<Parameter> allOf(cl_kernel kernel) {
        int count = Kind.KERNEL.info(kernel).int32(CL_KERNEL_NUM_ARGS);
        int[] facts = new int[count * ParameterFact.COUNT];
        String[] texts = (String[]) Native.describeKernel(Tokens.of(kernel), facts);
        if (texts == null) {
            Failures.note();
            throw Calls.lastFailure();
        }
        return IntStream.range(0, count)
                .mapToObj(i -> new Parameter(
                        Arrays.copyOfRange(facts, i * ParameterFact.COUNT, (i + 1) * ParameterFact.COUNT),
                        Arrays.copyOfRange(texts, i * ParameterText.COUNT, (i + 1) * ParameterText.COUNT)))
                .toList();
    }

    private static @Nullable ElementType<?> elementOf(int scalar) {
        return switch (scalar) {
            case Scalar.CHAR -> ElementType.BYTE;
            case Scalar.SHORT, Scalar.HALF -> ElementType.SHORT;
            case Scalar.INT -> ElementType.INT;
            case Scalar.LONG -> ElementType.LONG;
            case Scalar.FLOAT -> ElementType.FLOAT;
            case Scalar.DOUBLE -> ElementType.DOUBLE;
            default -> null;
        };
    }

    /** Appends {@code argument} to the packet, or returns false if it does not suit this parameter. */
    boolean encode(@Nullable Object argument, Packet packet) {
        if (argument == Special.KEEP) {
            packet.keep();
            return true;
        }
        if (argument == null) {
            packet.handle(0);
            return takes == Takes.BUFFER || takes == Takes.ANYTHING;
        }
        return switch (takes) {
            case Takes.VALUE, Takes.QUEUE -> value(argument, packet);
            case Takes.BUFFER -> buffer(argument, packet);
            case Takes.LOCAL -> local(argument, packet);
            case Takes.IMAGE -> image(argument, packet);
            case Takes.PIPE -> argument instanceof cl_mem && raw(argument, packet);
            case Takes.SAMPLER -> sampler(argument, packet);
            default ->
                buffer(argument, packet)
                        || anyValue(argument, packet)
                        || image(argument, packet)
                        || sampler(argument, packet);
        };
    }

    private boolean value(Object argument, Packet packet) {
        if (element == null) {
            // A struct, or a typedef whose meaning the driver does not tell.
            return anyValue(argument, packet) || sampler(argument, packet);
        }
        return width == 1 ? scalar(argument, packet) : vector(argument, packet);
    }

    private boolean scalar(Object argument, Packet packet) {
        if (element == ElementType.FLOAT) {
            return argument instanceof Float && anyScalar(argument, packet);
        }
        if (element == ElementType.DOUBLE) {
            if (argument instanceof Float value) {
                packet.scalar(Double.doubleToRawLongBits(value.doubleValue()), Double.BYTES);
                return true;
            }
            return argument instanceof Double && anyScalar(argument, packet);
        }
        int given = integerBytes(argument);
        if (element == null || given == 0) {
            return false;
        }
        // An integer of the parameter's own size passes as its bits: that is how Java writes large unsigned values.
        long value = integerValue(argument);
        packet.scalar(value, element.bytes());
        return given == element.bytes() || (!half && isInRange(value, element.bytes() * Byte.SIZE));
    }

    private boolean isInRange(long value, int bits) {
        if (bits == Long.SIZE) {
            return !unsigned || value >= 0;
        }
        return unsigned ? value >>> bits == 0 : value >> (bits - 1) == value >> (Long.SIZE - 1);
    }

    private boolean vector(Object argument, Packet packet) {
        ElementType<?> type = ElementType.ofArray(argument);
        if (type == null || !holds(type) || Array.getLength(argument) != width) {
            return false;
        }
        packet.vector(argument, type.bytes(), width == 3 ? 4 : width);
        return true;
    }

    private boolean buffer(Object argument, Packet packet) {
        if (argument instanceof DeviceBuffer<?> buffer && holds(buffer.type())) {
            packet.handle(buffer.standalone().token());
            return true;
        }
        return argument instanceof cl_mem && raw(argument, packet);
    }

    private boolean local(Object argument, Packet packet) {
        if (argument instanceof LocalMemory memory && holds(memory.type)) {
            packet.local(memory.bytes);
            return true;
        }
        return false;
    }

    private boolean image(Object argument, Packet packet) {
        if (argument instanceof DeviceImage<?> image && (imageType == 0 || imageType == image.imageType())) {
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

    private static boolean anyValue(Object argument, Packet packet) {
        if (argument instanceof ByteBuffer bytes && bytes.remaining() <= MAX_VALUE_BYTES) {
            packet.struct(bytes);
            return true;
        }
        ElementType<?> type = ElementType.ofArray(argument);
        if (type != null && type.bytes(Array.getLength(argument)) <= MAX_VALUE_BYTES) {
            packet.vector(argument, type.bytes(), Array.getLength(argument));
            return true;
        }
        return anyScalar(argument, packet);
    }

    private static boolean anyScalar(Object argument, Packet packet) {
        if (argument instanceof Float value) {
            packet.scalar(Float.floatToRawIntBits(value), Float.BYTES);
        } else if (argument instanceof Double value) {
            packet.scalar(Double.doubleToRawLongBits(value), Double.BYTES);
        } else if (integerBytes(argument) != 0) {
            packet.scalar(integerValue(argument), integerBytes(argument));
        } else {
            return false;
        }
        return true;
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

    private boolean holds(ElementType<?> type) {
        if (element == null) {
            return true;
        }
        ElementType<?> scalar = type.scalar();
        return (type.width() == 1 || type.width() == width)
                && (element == scalar
                        || (half && scalar == ElementType.HALF)
                        || (element.isIntegral() && scalar.isIntegral() && element.bytes() == scalar.bytes()));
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
            given = argument.getClass().getSimpleName();
        }
        String article = given.matches("(?i)[aeio].*") ? "an " : "a ";
        if (takes == Takes.VALUE
                && width == 1
                && element != null
                && element.isIntegral()
                && !half
                && integerBytes(argument) != 0) {
            return article + given + " of " + integerValue(argument) + ", which is out of its range";
        }
        if (takes == Takes.BUFFER && arrayType != null) {
            return article + given + "; copy it to the device with context.buffer(array)";
        }
        return article
                + given
                + (takes == Takes.LOCAL && !(argument instanceof LocalMemory) ? "; use LocalMemory.of" : "");
    }

    /** The declaration, or nothing if it is unknown. */
    @Override
    public String toString() {
        return text;
    }
}
