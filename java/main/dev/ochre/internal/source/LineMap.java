package dev.ochre.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where each line of a joined text came from, going by the {@code #line} directives that {@link Includes} wrote. */
public final class LineMap {
    /** A line of a file. */
    public record Place(String file, int line) {}

    private static final Pattern DIRECTIVE = Pattern.compile("#line (\\d{1,9}) \"(.*)\"");

    /** By the number, in the joined text, of the line after each directive. */
    private final NavigableMap<Integer, Place> starts = new TreeMap<>();

    public LineMap(byte[] joined) {
        List<String> lines = new String(joined, UTF_8).lines().toList();
        for (int number = 1; number <= lines.size(); number++) {
            Matcher directive = DIRECTIVE.matcher(lines.get(number - 1));
            if (directive.matches()) {
                String file = directive.group(2).replaceAll("\\\\(.)", "$1");
                starts.put(number + 1, new Place(file, Integer.parseInt(directive.group(1))));
            }
        }
    }

    /** Null for a line that comes before the first file, such as a define. */
    public @Nullable Place placeOf(int joinedLine) {
        Map.Entry<Integer, Place> start = starts.floorEntry(joinedLine);
        if (start == null) {
            return null;
        }
        return new Place(start.getValue().file, start.getValue().line + joinedLine - start.getKey());
    }
}
