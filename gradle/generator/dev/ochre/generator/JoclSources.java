package dev.ochre.generator;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes {@code CL} and the class behind its {@code stringFor_*} methods. */
final class JoclSources {
    private JoclSources() {}

    static void write(SourceTree out, Facade facade, List<Constant> constants, List<StatusEntry> statuses)
            throws IOException {
        List<NameGroup> groups = NameGroup.of(constants);
        out.write("org.jocl.CL", """
            %s
            /**
             * The OpenCL API: its functions under their C names, its constants, and {@code stringFor_*} methods that
             * name them.
             *
             * <p>A function reports failure by its result, or in {@code errcode_ret}, until exceptions are switched
             * on with {@code setExceptionsEnabled}; from then on it throws a {@link CLException} that says what was
             * wrong.
             *
             * @see <a href="https://registry.khronos.org/OpenCL/">The OpenCL specifications</a>
             */
            @SuppressWarnings("InlineMeSuggester") // Programs cannot inline calls into the native layer.
            public final class CL {
            %s
            %s
                /** Programs written for JOCL read this by reflection, to learn whether they can go on. */
                static boolean nativeLibraryLoaded = Settings.tryToLoadNativeLibrary();

                private CL() {}

                /** How much the native library writes to standard output. */
                public enum LogLevel {
                    /** Nothing. */
                    LOG_QUIET,
                    /** The default. Failures are returned or thrown, so this logs no calls. */
                    LOG_ERROR,
                    /** As {@link #LOG_ERROR}. */
                    LOG_WARNING,
                    /** As {@link #LOG_ERROR}. */
                    LOG_INFO,
                    /** Each failing call, with its diagnosis. */
                    LOG_DEBUG,
                    /** Each call. */
                    LOG_TRACE,
                    /** As {@link #LOG_TRACE}. */
                    LOG_DEBUGTRACE
                }
            %s
                /**
                 * Names a status.
                 *
                 * @param n the status
                 * @return its official name, or a text that starts with {@code INVALID}
                 */
                public static String stringFor_errorCode(int n) {
                    return ConstantNames.errorCode(n);
                }

            %s}
            """.formatted(
                        facade.imports(),
                        SourceTree.join(statuses, JoclSources::statusConstants),
                        SourceTree.join(constants, Constant::declaration),
                        facade.methods(),
                        SourceTree.join(groups, NameGroup::facadeMethod)));
        out.write("org.jocl.ConstantNames", """
            /** The bodies of {@code CL.stringFor_*}, kept apart so that programs that never ask do not load them. */
            final class ConstantNames {
                private ConstantNames() {}

            %s
            %s}
            """.formatted(
                        errorCodeMethod(statuses), SourceTree.join(groups, NameGroup::implementation)));
    }

    private static String statusConstants(StatusEntry status) {
        return status.names().stream()
                .map(name -> "    /** Status {@value}: %s. */\n    public static final int %s = %s;\n"
                        .formatted(status.get("meaning"), name, status.code()))
                .collect(Collectors.joining("\n"));
    }

    private static String errorCodeMethod(List<StatusEntry> statuses) {
        Map<Long, String> names = new LinkedHashMap<>();
        names.put(1L, "Error in program source code");
        statuses.stream()
                .filter(status ->
                        !status.names().isEmpty() && !status.get("origin").equals("de-facto"))
                .forEach(status -> names.put((long) status.code(), status.get("name")));
        return NameGroup.switchMethod("static String errorCode", names, "INVALID error code");
    }
}
