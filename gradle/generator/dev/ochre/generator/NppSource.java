package dev.ochre.generator;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes {@code NppStatus}. */
final class NppSource {
    private NppSource() {}

    static void write(SourceTree out, Path data) throws IOException {
        List<Table.Row> rows = Table.read(data.resolve("npp-statuses.tsv"));
        Map<Long, String> names = new LinkedHashMap<>();
        rows.forEach(row -> names.putIfAbsent(Long.parseLong(row.get("code")), row.get("name")));
        out.write("jcuda.jnpp.NppStatus", """
            /**
             * The statuses of NVIDIA Performance Primitives: negative for errors, positive for warnings, 0 for
             * success. This class needs neither NPP, OpenCL nor Ochre's native library.
             *
             * <p>The numbers are those of NPP 7.0 and 13.1, which agree; the few that only 13.1 has say so. They do
             * not hold for the NPP of 2011, which NVIDIA later renumbered. Two are inferred, because NVIDIA dropped
             * the names in CUDA 3.2: {@link #NPP_AFFINE_QUAD_CHANGED_WARNING} and
             * {@link #NPP_ADJUSTED_ROI_SIZE_WARNING} have the numbers of the warnings that they were aliases of.
             */
            public final class NppStatus {
            %s
                private NppStatus() {}

                /**
                 * Tells whether a status is an error.
                 *
                 * @param status the result of an NPP call
                 * @return whether it is negative
                 */
                public static boolean isError(int status) {
                    return status < 0;
                }

                /**
                 * Tells whether a status is a warning.
                 *
                 * @param status the result of an NPP call
                 * @return whether it is positive
                 */
                public static boolean isWarning(int status) {
                    return status > 0;
                }

                /**
                 * Throws for an error, if {@code CL.setExceptionsEnabled} has switched exceptions on. A warning
                 * never throws.
                 *
                 * @param status the result of an NPP call
                 * @return {@code status}
                 * @throws NppException if the status is an error and exceptions are on
                 */
                public static int check(int status) {
                    if (isError(status) && dev.ochre.internal.ExceptionSwitch.isOn()) {
                        throw new NppException(status);
                    }
                    return status;
                }

                /**
                 * Names a status. Where two names share a number, the result is the one that is not the alias.
                 *
                 * @param n the result of an NPP call
                 * @return the constant's name, or a text that starts with {@code INVALID}
                 */
            %s}
            """.formatted(
                        SourceTree.join(rows, NppSource::constant),
                        NameGroup.switchMethod("public static String stringFor", names, "INVALID NppStatus")));
    }

    private static String constant(Table.Row row) {
        int code = Integer.parseInt(row.get("code"));
        String kind = code < 0 ? "Error" : code > 0 ? "Warning" : "Success:";
        return "    /** %s {@value}. %s */\n    public static final int %s = %s;\n"
                .formatted(kind, row.get("note"), row.get("name"), code);
    }
}
