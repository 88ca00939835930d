package dev.ochre.generator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Ochre's generator. It needs only a JDK.
 *
 * <pre>
 * sources PROJECT OUT        writes the generated Java into OUT
 * refresh PROJECT REGISTRY   rewrites the generated files that are committed
 * check   PROJECT REGISTRY   fails if refresh would change one
 * </pre>
 */
public final class Generate {
    private Generate() {}

    public static void main(String[] args) throws IOException {
        switch (args.length == 3 ? args[0] : "") {
            case "sources" -> sources(Path.of(args[1]), new SourceTree(Path.of(args[2])));
            case "refresh" -> {
                for (Map.Entry<Path, String> file : committedFiles(args).entrySet()) {
                    Files.writeString(file.getKey(), file.getValue());
                }
            }
            case "check" -> {
                for (Map.Entry<Path, String> file : committedFiles(args).entrySet()) {
                    check(file.getKey(), file.getValue());
                }
            }
            default -> fail("usage: Generate sources PROJECT OUT | refresh PROJECT REGISTRY | check PROJECT REGISTRY");
        }
    }

    private static void sources(Path project, SourceTree out) throws IOException {
        Path data = project.resolve("data");
        List<StatusEntry> statuses = StatusEntry.readAll(data);
        JoclSources.write(out, Facade.read(project.resolve("java/main/org/jocl")), Constant.readAll(data), statuses);
        SizeofSource.write(out);
        ProtocolSource.write(out, data);
        ErrorSources.write(out, statuses);
        NppSource.write(out, data);
    }

    private static Map<Path, String> committedFiles(String[] args) throws IOException {
        Path project = Path.of(args[1]);
        Path registry = Path.of(args[2]);
        Path data = project.resolve("data");
        Map<Path, String> files = new LinkedHashMap<>();
        files.put(project.resolve("docs/statuses.md"), StatusPage.text(StatusEntry.readAll(data)));
        if (Files.exists(registry)) {
            files.put(data.resolve(Registry.TABLE), Registry.table(registry));
            List<String> missing = Registry.missingStatuses(registry, StatusEntry.readAll(data));
            if (!missing.isEmpty()) {
                fail("data/statuses.tsv lacks the registry's " + String.join(", ", missing));
            }
        } else {
            System.out.println("Skipped the check against the Khronos registry: there is none at " + registry);
        }
        return files;
    }

    private static void check(Path file, String expected) throws IOException {
        // By lines, since Git may have checked the file out with CRLF.
        if (!Files.exists(file)
                || !Files.readAllLines(file).equals(expected.lines().toList())) {
            fail(file + " is out of date: run ./dev generate");
        }
    }

    private static void fail(String message) {
        System.err.println(message);
        System.exit(1);
    }
}
