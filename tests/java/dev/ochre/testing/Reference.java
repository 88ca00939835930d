package dev.ochre.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The reference data beside the checkout. A test that asks for a file is skipped where it is absent. */
public final class Reference {
    private Reference() {}

    public static Path file(String name) {
        Path file = Path.of("..", "shared", "data", name);
        assumeTrue(Files.exists(file), () -> "Skipped: there is no " + file);
        return file;
    }

    /** The rows of a tab-separated table, each by column name. */
    public static List<Map<String, String>> table(String name) throws IOException {
        List<String> lines = Files.readAllLines(file(name));
        String[] header = lines.get(0).split("\t", -1);
        return lines.stream().skip(1).map(line -> row(header, line)).toList();
    }

    private static Map<String, String> row(String[] header, String line) {
        String[] cells = line.split("\t", -1);
        Map<String, String> row = new HashMap<>();
        for (int index = 0; index < header.length; index++) {
            row.put(header[index], cells[index]);
        }
        return row;
    }
}
