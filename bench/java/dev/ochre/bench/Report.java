package dev.ochre.bench;

import java.util.ArrayList;
import java.util.List;

/** Markdown, printed as it is written, with a count of the targets met and missed. */
final class Report {
    private final List<String> lines = new ArrayList<>();
    private int met;
    private int missed;

    void paragraph(String text) {
        if (!lines.isEmpty()) {
            line("");
        }
        line(text);
    }

    /** Starts a table; its columns are separated by {@code " | "}. */
    void table(String title, String explanation, String columns) {
        paragraph("## " + title);
        paragraph(explanation);
        paragraph("| " + columns + " |");
        line("|" + "---|".repeat(columns.split("\\|", -1).length));
    }

    void row(String... cells) {
        line("| " + String.join(" | ", cells) + " |");
    }

    /** A figure with its target and verdict. */
    String atMost(double value, double limit) {
        return verdict(value, "≤", limit, value <= limit);
    }

    String atLeast(double value, double limit) {
        return verdict(value, "≥", limit, value >= limit);
    }

    void summarise() {
        paragraph("Targets met: " + met + ". Missed: " + missed + ".");
    }

    List<String> lines() {
        return lines;
    }

    private String verdict(double value, String relation, double limit, boolean reached) {
        if (Double.isNaN(value)) {
            return "not measured";
        }
        if (reached) {
            met++;
        } else {
            missed++;
        }
        String target = Format.number(limit);
        return Format.number(value) + " (" + relation + " " + target + (reached ? " met)" : " **missed**)");
    }

    private void line(String text) {
        lines.add(text);
        System.out.println(text);
    }
}
