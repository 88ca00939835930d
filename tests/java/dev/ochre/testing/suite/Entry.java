package dev.ochre.testing.suite;

import dev.ochre.testing.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * One line of the journal in which a test JVM notes its progress.
 *
 * @param test such as {@code a.b.CTest#method}, followed by the name of a dynamic or parameterised case
 */
record Entry(Kind kind, String test, String detail) {
    enum Kind {
        /** The detail is JUnit's unique ID. */
        STARTED,
        PASSED,
        FAILED,
        /** The detail is the reason. */
        SKIPPED,
        /** A class, or a method with cases, is through. */
        CLOSED,
        /** The JVM has run all that it was given. */
        END
    }

    /** Stands for a line break inside a line. */
    private static final char LINE_BREAK = '\u001e';

    static Entry failed(String test, String why) {
        return new Entry(Kind.FAILED, test, why);
    }

    /** The whole lines of a journal: its JVM may have died in the middle of one. */
    static List<Entry> readAll(Path journal) throws IOException {
        String text = Files.exists(journal) ? Processes.read(journal) : "";
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> line.split("\t", 3))
                .map(fields -> new Entry(Kind.valueOf(fields[0]), fields[1], fields[2].replace(LINE_BREAK, '\n')))
                .toList();
    }

    String line() {
        return kind + "\t" + test + "\t" + detail.replace("\r", "").replace('\n', LINE_BREAK) + "\n";
    }

    boolean isResult() {
        return kind == Kind.PASSED || kind == Kind.FAILED || kind == Kind.SKIPPED;
    }
}
