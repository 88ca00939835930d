package dev.ochre;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random records, of which the device's compiler says the size, the offsets and every value that it finds in them. */
class RecordLayoutPropertyTest extends WithContext {
    private static final int RECORDS = 24;
    private static final int MAX_NESTED_VALUES = 40;
    private static final int[] WIDTHS = {1, 1, 1, 1, 1, 2, 3, 3, 4, 8, 16};
    private static final String[][] SCALARS = {
        {"boolean", "uchar"}, {"byte", "char"}, {"byte", "uchar"}, {"short", "short"}, {"char", "ushort"},
        {"int", "int"}, {"int", "uint"}, {"long", "long"}, {"long", "ulong"}, {"float", "float"},
        {"float", "half"}, {"double", "double"}
    };

    private final Random random = new Random(14);
    private final List<Struct> structs = new ArrayList<>();

    /** A value in Java source, and the OpenCL C that reads each number in it with the number expected. */
    private interface Shape {
        String java(String path, List<Check> checks);
    }

    private record Check(String expression, int expected) {}

    private record Struct(String name, String source, Shape shape, int values) {}

    @Test
    void theCompilerAgreesOnEverySizeOffsetAndValue(@TempDir Path folder) throws Exception {
        device.assumeExtension("cl_khr_fp64");
        List<Check> checks = new ArrayList<>();
        StringBuilder java = new StringBuilder("import dev.ochre.*; public class Made {\n");
        for (int i = 0; i < RECORDS; i++) {
            Struct struct = randomStruct("R" + i);
            structs.add(struct);
            String first = struct.shape.java("in" + i + "[0]", new ArrayList<>());
            String second = struct.shape.java("in" + i + "[1]", checks);
            java.append(struct.source);
            java.append(
                    "public static Object make%d() { return new R%d[] {%s, %s}; }\n".formatted(i, i, first, second));
        }
        URL classes =
                Javac.compile(folder, Map.of("Made.java", java + "}")).toUri().toURL();

        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes}, getClass().getClassLoader())) {
            List<ElementType<?>> types = new ArrayList<>();
            List<Object> arguments = new ArrayList<>();
            for (int i = 0; i < RECORDS; i++) {
                Object values = loader.loadClass("Made").getMethod("make" + i).invoke(null);
                ElementType<?> type =
                        ElementType.of(Array.get(values, 0).getClass().asSubclass(Record.class));
                types.add(type);
                arguments.add(uploadAndReadBack(type, values));
                checks.addAll(layoutOf(type, "in" + i));
            }
            DeviceBuffer<int[]> out = context.buffer(ElementType.INT, checks.size());
            arguments.add(out);

            context.build(ElementType.declarations(types) + kernel(checks))
                    .kernel("check")
                    .over(1)
                    .run(arguments.toArray());

            int[] found = out.read();
            assertThat(checks).hasSizeGreaterThan(500);
            for (int i = 0; i < found.length; i++) {
                assertThat(found[i]).as(checks.get(i).expression).isEqualTo(checks.get(i).expected);
            }
        }
    }

    @SuppressWarnings("unchecked")
    private <A> DeviceBuffer<A> uploadAndReadBack(ElementType<A> type, Object values) {
        DeviceBuffer<A> buffer = DeviceBuffer.copyOf(context, type, (A) values);
        assertThat(buffer.read()).usingRecursiveComparison().isEqualTo(values);
        return buffer;
    }

    private static List<Check> layoutOf(ElementType<?> type, String pointer) {
        List<Check> checks = new ArrayList<>();
        checks.add(new Check("sizeof(" + type.openClName() + ")", type.bytes()));
        checks.add(new Check("__alignof__(" + type.openClName() + ")", type.alignment()));
        for (ElementType.Field field : type.fields()) {
            String member = pointer + "->" + field.openClName();
            checks.add(new Check("(global char*)&" + member + " - (global char*)" + pointer, field.offset()));
            checks.add(new Check("sizeof(" + member + ")", field.bytes()));
        }
        return checks;
    }

    private static String kernel(List<Check> checks) {
        String inputs = IntStream.range(0, RECORDS)
                .mapToObj(i -> "global R" + i + "* in" + i + ", ")
                .collect(joining());
        String body = IntStream.range(0, checks.size())
                .mapToObj(i -> "out[" + i + "] = (int)(" + checks.get(i).expression + ");\n")
                .collect(joining());
        return "kernel void check(" + inputs + "global int* out) {\n" + body + "}";
    }

    private Struct randomStruct(String name) {
        List<String> components = new ArrayList<>();
        List<Shape> shapes = new ArrayList<>();
        for (int count = random.nextInt(1, 7); count > 0; count--) {
            shapes.add(randomComponent(components));
        }
        Shape shape = (path, checks) -> IntStream.range(0, shapes.size())
                .mapToObj(i -> shapes.get(i).java(path + ".f" + i, checks))
                .collect(joining(", ", "new " + name + "(", ")"));
        List<Check> values = new ArrayList<>();
        shape.java("", values);
        return new Struct(
                name, "record " + name + "(" + String.join(", ", components) + ") {}\n", shape, values.size());
    }

    /** Adds a component's declaration to {@code components}. */
    private Shape randomComponent(List<String> components) {
        int[] lengths = random.ints(Math.max(0, random.nextInt(-3, 3)), 1, 4).toArray();
        String annotations = lengths.length == 0
                ? ""
                : IntStream.of(lengths).mapToObj(String::valueOf).collect(joining(", ", "@FixedLength({", "}) "));
        List<Struct> small = structs.stream()
                .filter(struct -> struct.values <= MAX_NESTED_VALUES)
                .toList();
        int dimensions = lengths.length;
        String type;
        Shape shape;
        if (!small.isEmpty() && random.nextInt(4) == 0) {
            Struct nested = small.get(random.nextInt(small.size()));
            type = nested.name;
            shape = nested.shape;
        } else {
            String[] scalar = SCALARS[random.nextInt(SCALARS.length)];
            int width = WIDTHS[random.nextInt(WIDTHS.length)];
            annotations += "@StoredAs(\"" + scalar[1] + (width > 1 ? width : "") + "\") ";
            type = scalar[0];
            shape = numbers(scalar[0], scalar[1], width);
            if (width > 1 && lengths.length == 0) {
                type += "[]";
                shape = wrapped(type, shape);
            }
        }
        while (dimensions-- > 0) {
            type += "[]";
            shape = wrapped(type, repeated(shape, lengths[dimensions]));
        }
        components.add(annotations + type + " f" + components.size());
        return shape;
    }

    private Shape numbers(String javaType, String openClType, int width) {
        return (path, checks) -> {
            List<String> values = new ArrayList<>();
            for (int i = 0; i < width; i++) {
                int value = random.nextInt(javaType.equals("boolean") ? 2 : 128);
                String read = openClType.equals("half")
                        ? "vload_half(" + i + ", (global half*)&" + path + ")"
                        : path + (width > 1 ? ".s" + Integer.toHexString(i) : "");
                checks.add(new Check(read, value));
                values.add(javaType.equals("boolean") ? String.valueOf(value == 1) : "(" + javaType + ") " + value);
            }
            return String.join(", ", values);
        };
    }

    private static Shape repeated(Shape element, int length) {
        return (path, checks) -> IntStream.range(0, length)
                .mapToObj(i -> element.java(path + "[" + i + "]", checks))
                .collect(joining(", "));
    }

    private static Shape wrapped(String arrayType, Shape elements) {
        return (path, checks) -> "new " + arrayType + " {" + elements.java(path, checks) + "}";
    }
}
