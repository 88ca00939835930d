package dev.ochre.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The tables in {@code data/}. */
public final class Tables {
    private Tables() {}

    /** The rows of a tab-separated table, each by column name. */
    public static List<Map<String, String>> read(String name) throws IOException {
        List<String> lines = Files.readAllLines(Path.of("data", name));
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
