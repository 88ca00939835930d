package org.jocl.modern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** SPIR-V modules, made at test time by {@code spirv-as} from SPIRV-Tools. A test skips where that is missing. */
public final class SpirV {
    /** The specialisation constant, an {@code int}, by which {@link #scale()} multiplies. */
    public static final int FACTOR_ID = 1;

    private SpirV() {}

    /** The kernel {@code scale(global int* data)}, which multiplies each element by 3 unless specialised. */
    public static byte[] scale() {
        Process assembler;
        try {
            assembler = new ProcessBuilder("spirv-as", "--target-env", "spv1.0", "-o", "-", "-")
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            return abort("This machine lacks spirv-as (package spirv-tools)");
        }
        try {
            try (InputStream source = SpirV.class.getResourceAsStream("scale.spvasm");
                    OutputStream input = assembler.getOutputStream()) {
                source.transferTo(input);
            }
            byte[] module = assembler.getInputStream().readAllBytes();
            assertThat(assembler.onExit().join().exitValue())
                    .as("exit code of spirv-as")
                    .isZero();
            return module;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
