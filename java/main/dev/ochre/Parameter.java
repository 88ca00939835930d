package dev.ochre;

import static org.jocl.CL.CL_KERNEL_ARG_ADDRESS_CONSTANT;
import static org.jocl.CL.CL_KERNEL_ARG_ADDRESS_GLOBAL;
import static org.jocl.CL.CL_KERNEL_ARG_ADDRESS_LOCAL;
import static org.jocl.CL.CL_KERNEL_ARG_ADDRESS_PRIVATE;
import static org.jocl.CL.CL_KERNEL_ARG_ADDRESS_QUALIFIER;
import static org.jocl.CL.CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
import static org.jocl.CL.CL_KERNEL_ARG_NAME;
import static org.jocl.CL.CL_KERNEL_ARG_TYPE_NAME;
import static org.jocl.CL.CL_KERNEL_ARG_TYPE_PIPE;
import static org.jocl.CL.CL_KERNEL_ARG_TYPE_QUALIFIER;
import static org.jocl.CL.CL_KERNEL_NUM_ARGS;
import static org.jocl.CL.clGetKernelArgInfo;

import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Tokens;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jocl.CLException;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_sampler;
import org.jspecify.annotations.Nullable;

/** One parameter of a kernel, and the rules for which Java values it takes. */
final class Parameter {
    enum Special {
        KEEP
    }

    private enum Form {
        SCALAR,
        VECTOR,
        BUFFER,
        LOCAL,
        /** An image or a pipe. */
        MEMORY_OBJECT,
        SAMPLER,
        /** A struct, or a typedef whose meaning the driver does not tell. */
        OPAQUE_VALUE,
        /** The driver tells nothing, as for some binaries and SPIR-V. */
        UNKNOWN
    }

    private static final int NO_ADDRESS_SPACE = 0;
    /** Far above the 4 KiB or so that devices allow for all of a kernel's arguments. */
    private static final int MAX_VALUE_BYTES = 1 << 20;

    private static final Pattern BUILT_IN =
            Pattern.compile("(u|unsigned )?(char|short|int|long|half|float|double)(2|3|4|8|16)? ?\\*?");

    final int addressSpace;
    final String typeName;
    final String name;
    private final Form form;
    /** The type of the value, or of what it points to, if that is built in. */
    private final @Nullable ElementType<?> element;

    private final int width;
    private final boolean unsigned;
    private final boolean half;

    Parameter(int addressSpace, String typeName, String name) {
        this.addressSpace = addressSpace;
        this.typeName = typeName;
        this.name = name;
        Matcher type = BUILT_IN.matcher(typeName);
        boolean builtIn = type.matches();
        this.element = builtIn ? elementNamed(type.group(2)) : null;
        this.width = builtIn && type.group(3) != null ? Integer.parseInt(type.group(3)) : 1;
        this.unsigned = builtIn && type.group(1) != null;
        this.half = builtIn && type.group(2).equals("half");
        this.form = classify();
    }

    static List<Parameter> allOf(cl_kernel kernel) {
        return IntStream.range(0, Kind.KERNEL.info(kernel).int32(CL_KERNEL_NUM_ARGS))
                .mapToObj(index -> query(kernel, index))
                .toList();
    }

    private static Parameter query(cl_kernel kernel, int index) {
        Info info = (name, size, value, out) -> clGetKernelArgInfo(kernel, index, name, size, value, out);
        try {
            // A pipe reports the type of its packets, in an address space that differs between drivers.
            boolean pipe = (info.int64(CL_KERNEL_ARG_TYPE_QUALIFIER) & CL_KERNEL_ARG_TYPE_PIPE) != 0;
            return new Parameter(
                    info.int32(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                    (pipe ? "pipe " : "") + info.text(CL_KERNEL_ARG_TYPE_NAME),
                    info.text(CL_KERNEL_ARG_NAME));
        } catch (CLException failure) {
            if (failure.getStatus() == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
                return new Parameter(NO_ADDRESS_SPACE, "", "");
            }
            throw failure;
        }
    }

    private static ElementType<?> elementNamed(String name) {
        return switch (name) {
            case "char" -> ElementType.BYTE;
            case "short", "half" -> ElementType.SHORT;
            case "int" -> ElementType.INT;
            case "long" -> ElementType.LONG;
            case "float" -> ElementType.FLOAT;
            default -> ElementType.DOUBLE;
        };
    }

    private Form classify() {
        if (typeName.isEmpty()) {
            return Form.UNKNOWN;
        }
        if (typeName.equals("sampler_t")) {
            return Form.SAMPLER;
        }
        if (typeName.matches("image[123]d\\w*_t|pipe .*")) {
            return Form.MEMORY_OBJECT;
        }
        return switch (addressSpace) {
            case CL_KERNEL_ARG_ADDRESS_LOCAL -> Form.LOCAL;
            case CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_CONSTANT ->
                typeName.endsWith("*") ? Form.BUFFER : Form.UNKNOWN; // a pointer or an image behind a typedef
            case CL_KERNEL_ARG_ADDRESS_PRIVATE ->
                element == null ? Form.OPAQUE_VALUE : width == 1 ? Form.SCALAR : Form.VECTOR;
            default -> Form.UNKNOWN;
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
            return form == Form.BUFFER || form == Form.UNKNOWN;
        }
        return switch (form) {
            case SCALAR -> scalar(argument, packet);
            case VECTOR -> vector(argument, packet);
            case BUFFER -> buffer(argument, packet);
            case LOCAL -> local(argument, packet);
            case MEMORY_OBJECT -> image(argument, packet);
            case SAMPLER -> sampler(argument, packet);
            case OPAQUE_VALUE -> anyValue(argument, packet) || sampler(argument, packet);
            case UNKNOWN ->
                buffer(argument, packet)
                        || anyValue(argument, packet)
                        || local(argument, packet)
                        || image(argument, packet)
                        || sampler(argument, packet);
        };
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
            buffer.requireAligned();
            packet.handle(buffer.token());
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
        if (argument instanceof DeviceImage<?> image && (form == Form.UNKNOWN || typeName.equals(image.typeName()))) {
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
        return element == null
                || element == type
                || (element.isIntegral() && type.isIntegral() && element.bytes() == type.bytes());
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
        if (form == Form.SCALAR && element != null && element.isIntegral() && !half && integerBytes(argument) != 0) {
            return article + given + " of " + integerValue(argument) + ", which is out of its range";
        }
        if (form == Form.BUFFER && arrayType != null) {
            return article + given + "; copy it to the device with context.buffer(array)";
        }
        return article
                + given
                + (form == Form.LOCAL && !(argument instanceof LocalMemory) ? "; use LocalMemory.of" : "");
    }

    /** The declaration, or nothing if it is unknown. */
    @Override
    public String toString() {
        String space = "";
        if (form == Form.LOCAL) {
            space = "local ";
        } else if (form == Form.BUFFER) {
            space = addressSpace == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant " : "global ";
        }
        return (space + typeName + " " + name).strip();
    }
}
