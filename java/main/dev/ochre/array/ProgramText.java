package dev.ochre.array;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ochre.ElementType;
import dev.ochre.error.BuildProgramFailureException;
import dev.ochre.error.Diagnostic;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A program being written: the user's expressions, each as a function, and then the generated code. */
final class ProgramText {
    private static final String PRELUDE = """
        // Fusing a product into a sum would make a value depend on the kernel that computes it.
        #pragma OPENCL FP_CONTRACT OFF
        #ifdef cl_khr_fp64
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
        #endif
        """ + resource("include/ochre/philox.h");

    /** A user's text, and where it starts in the program. */
    private record Quoted(String text, long firstLine) {}

    final Geometry geometry;
    private final List<Quoted> expressions = new ArrayList<>();
    /** They come first, so that no macro of the kernels reaches into them. */
    private final StringBuilder functions = new StringBuilder(PRELUDE);

    private final StringBuilder body = new StringBuilder();

    ProgramText(Geometry geometry) {
        this.geometry = geometry;
        line(geometry.defines()).include("common.cl");
    }

    ProgramText line(String code) {
        body.append(code).append('\n');
        return this;
    }

    ProgramText define(String name, Object value) {
        return line("#define " + name + " " + (value instanceof Boolean flag ? (flag ? "1" : "0") : value));
    }

    ProgramText include(String kernelFile) {
        return line(resource("kernels/" + kernelFile));
    }

    private static String resource(String name) {
        try (InputStream stream = Objects.requireNonNull(ProgramText.class.getResourceAsStream(name), name)) {
            return new String(stream.readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot read the resource " + name, failure);
        }
    }

    /** Brings in {@code PUT} and {@code put_pack}, for a target that is aligned for packs or not. */
    ProgramText putting(ElementType<?> stored, boolean isAligned) {
        return define("STORED", stored.openClName())
                .define("IS_HALF", stored == ElementType.HALF)
                .define("IS_ALIGNED", isAligned)
                .include("put.cl");
    }

    /** Adds a function that gives a user's expression, and returns its name. */
    String function(Scalar result, String parameters, String expression) {
        String name = "expression_" + expressions.size();
        functions.append("static inline __attribute__((always_inline)) ");
        functions.append(result == Scalar.BOOLEAN ? "bool" : result.code);
        functions.append(' ').append(name).append('(').append(parameters).append(") { return (\n");
        expressions.add(new Quoted(expression, functions.toString().lines().count() + 1));
        functions.append(expression).append("\n); }\n");
        return name;
    }

    /** Points at the first error, if that is in a user's expression. */
    RuntimeException explain(BuildProgramFailureException failure) {
        if (expressions.isEmpty()) {
            return failure;
        }
        for (Diagnostic found : failure.getDiagnostics()) {
            for (Quoted expression : expressions) {
                List<String> lines = (expression.text + "\n").lines().toList();
                long index = found.line() - expression.firstLine;
                if (found.severity() == Diagnostic.Severity.ERROR && index >= -1 && index <= lines.size()) {
                    return new IllegalArgumentException(pointInto(lines, (int) index, found), failure);
                }
            }
        }
        List<String> texts = expressions.stream().map(Quoted::text).toList();
        return new IllegalArgumentException("cannot compile " + texts + ": " + failure.getMessage(), failure);
    }

    private static String pointInto(List<String> lines, int index, Diagnostic error) {
        // A result of the wrong type is noticed on the line before the text, and what is missing on the line after it.
        int number = Math.max(1, Math.min(index + 1, lines.size()));
        String line = lines.get(number - 1);
        byte[] bytes = line.getBytes(UTF_8); // compilers count these
        int before = index < 0 ? 0 : index == lines.size() ? bytes.length : Math.max(0, error.column() - 1);
        int column = new String(bytes, 0, Math.min(before, bytes.length), UTF_8).length() + 1;
        return "error in the expression, at line " + number + ", column " + column + ": " + error.text() + "\n    "
                + line.replace('\t', ' ') + "\n    " + " ".repeat(column - 1) + "^";
    }

    @Override
    public String toString() {
        return functions.toString() + body;
    }
}
