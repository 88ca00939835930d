package dev.ochre.generator;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes {@code Sizeof}. */
final class SizeofSource {
    private static final Map<String, Integer> SCALARS = new TreeMap<>(Map.of(
            "char", 1, "uchar", 1, "short", 2, "ushort", 2, "int", 4, "uint", 4, "long", 8, "ulong", 8, "float", 4,
            "double", 8));
    private static final List<Integer> WIDTHS = List.of(2, 3, 4, 8, 16);
    private static final List<String> POINTER_SIZED = List.of(
            "size_t",
            "cl_platform_id",
            "cl_device_id",
            "cl_context",
            "cl_command_queue",
            "cl_mem",
            "cl_program",
            "cl_kernel",
            "cl_event",
            "cl_sampler",
            "cl_semaphore_khr",
            "cl_command_buffer_khr");

    private SizeofSource() {}

    static void write(SourceTree out) throws IOException {
        StringBuilder fields = new StringBuilder(field("cl_half", 2));
        SCALARS.forEach((scalar, size) -> {
            fields.append(field("cl_" + scalar, size));
            WIDTHS.forEach(width -> fields.append(field("cl_" + scalar + width, size * (width == 3 ? 4 : width))));
        });
        POINTER_SIZED.forEach(type -> fields.append(field(type, "POINTER")));
        out.write("org.jocl.Sizeof", """
            /** The sizes of OpenCL's types, in bytes. A vector of three elements takes the room of four. */
            public final class Sizeof {
                /** The size of a pointer in this JVM. */
                public static final int POINTER = Integer.getInteger("sun.arch.data.model", 64) / Byte.SIZE;
            %s
                /** There is no need for an instance: every member is static. */
                public Sizeof() {}
            }
            """.formatted(fields));
    }

    private static String field(String type, Object size) {
        return "\n    /** The size of a {@code %1$s}. */\n    public static final int %1$s = %2$s;\n"
                .formatted(type, size);
    }
}
