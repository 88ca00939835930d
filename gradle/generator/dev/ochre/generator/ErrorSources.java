package dev.ochre.generator;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes the exception classes, the switch that picks one, and the data behind {@code Status}. */
final class ErrorSources {
    private static final Set<String> WITH_LOGS =
            Set.of("CL_BUILD_PROGRAM_FAILURE", "CL_COMPILE_PROGRAM_FAILURE", "CL_LINK_PROGRAM_FAILURE");

    private ErrorSources() {}

    static void write(SourceTree out, List<StatusEntry> statuses) throws IOException {
        List<StatusEntry> errors =
                statuses.stream().filter(StatusEntry::hasException).toList();
        for (StatusEntry error : errors) {
            out.write("dev.ochre.error." + error.exceptionName(), exception(error));
        }
        out.write("dev.ochre.internal.TypedExceptions", """
            import dev.ochre.error.*;
            import java.util.List;

            /** Picks the exception class of a status. */
            final class TypedExceptions {
                private TypedExceptions() {}

                // With any result type but Object, the verifier would load every one of these classes.
                static Object create(int status, String message, String function, List<BuildLog> logs) {
                    return switch (status) {
            %s
                        default -> new org.jocl.CLException(message, status, function);
                    };
                }

                static Object create(int status, String message, String function, Finding finding) {
                    return switch (status) {
            %s
                        default -> throw new IllegalArgumentException("no finding has the status " + status);
                    };
                }
            }
            """.formatted(
                        SourceTree.join(errors, ErrorSources::creation),
                        SourceTree.join(
                                errors.stream().filter(StatusEntry::isFinding).toList(),
                                error -> creation(error, ", finding"))));
        out.write("dev.ochre.error.StatusTable", """
            import java.util.List;

            /** The rows of {@code data/statuses.tsv}. */
            final class StatusTable {
                static final List<Status> ALL = List.of(
            %s);

                private StatusTable() {}
            }
            """.formatted(
                        statuses.stream().map(ErrorSources::row).collect(Collectors.joining(",\n"))));
    }

    private static boolean hasLogs(StatusEntry error) {
        return WITH_LOGS.contains(error.get("name"));
    }

    private static String creation(StatusEntry error) {
        return creation(error, hasLogs(error) ? ", logs" : error.isFinding() ? ", Finding.UNKNOWN" : "");
    }

    private static String creation(StatusEntry error, String more) {
        return "            case %s -> new %s(message, function%s);"
                .formatted(error.code(), error.exceptionName(), more);
    }

    /** A base class, and the parameter that its constructor adds. */
    private record Base(String name, String type, String parameter, String meaning) {
        static Base of(StatusEntry error) {
            if (hasLogs(error)) {
                return new Base(
                        "ProgramFailureException", "java.util.List<BuildLog>", "logs", "the log of each device");
            }
            return error.isFinding()
                    ? new Base("FindingException", "Finding", "finding", "where the mistake is")
                    : new Base("StatusException", "", "", "");
        }

        String with(String text) {
            return parameter.isEmpty() ? "" : text;
        }
    }

    private static String row(StatusEntry status) {
        return "            new Status(%s, \"%s\", \"%s\", \"%s\", \"%s\", \"%s\", \"%s\")"
                .formatted(
                        status.code(),
                        String.join(",", status.names()),
                        status.get("meaning").replace("\"", "\\\""),
                        status.get("since"),
                        String.join(",", status.merged("extensions")),
                        String.join(",", status.merged("functions")),
                        status.hasException() ? status.exceptionName() : "");
    }

    private static String exception(StatusEntry error) {
        Base base = Base.of(error);
        return """
            import org.jspecify.annotations.Nullable;

            /** %1$s The status is %2$s (%3$s). */
            public final class %4$s extends %5$s {
                private static final long serialVersionUID = 1L;

                /** The code of the status. */
                public static final int CODE = %3$s;

                /** The name of the status. */
                public static final String NAME = "%6$s";

                /**
                 * Makes the exception.
                 *
                 * @param message what went wrong
                 * @param function the OpenCL function that failed, or null%7$s
                 */
                public %4$s(String message, @Nullable String function%8$s) {
                    super(message, CODE, function%9$s);
                }

                @Override
                public String getStatusName() {
                    return NAME;
                }
            }
            """.formatted(
                        error.sentence(),
                        error.names().stream().collect(Collectors.joining("}, also called {@code ", "{@code ", "}")),
                        error.code(),
                        error.exceptionName(),
                        base.name(),
                        error.get("name"),
                        base.with("\n     * @param " + base.parameter() + " " + base.meaning()),
                        base.with(", " + base.type() + " " + base.parameter()),
                        base.with(", " + base.parameter()));
    }
}
