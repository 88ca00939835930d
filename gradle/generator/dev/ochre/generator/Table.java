package dev.ochre.generator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads the tab-separated tables in {@code data/}: one header line, then rows. */
final class Table {
    private Table() {}

    record Row(List<String> header, List<String> cells) {
        String get(String column) {
            return cells.get(header.indexOf(column));
        }

        /** A cell that holds a comma-separated list. */
        List<String> list(String column) {
            String cell = get(column);
            return cell.isEmpty() ? List.of() : List.of(cell.split(",", -1));
        }
    }

    static List<Row> read(Path file) throws IOException {
        List<String> lines = Files.readAllLines(file);
        List<String> header = List.of(lines.get(0).split("\t", -1));
        List<Row> rows = new ArrayList<>();
        for (int index = 1; index < lines.size(); index++) {
            List<String> cells = List.of(lines.get(index).split("\t", -1));
            if (cells.size() != header.size()) {
                throw new IOException("%s:%d: %d cells, but the header has %d"
                        .formatted(file, index + 1, cells.size(), header.size()));
            }
            rows.add(new Row(header, cells));
        }
        return rows;
    }
}
