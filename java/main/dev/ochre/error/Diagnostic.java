package dev.ochre.error;

import java.io.Serializable;
import java.util.Locale;

/**
 * One message of a compiler or linker.
 *
 * @param file {@link #SOURCE} for the program's own source, else the file as the compiler names it; empty if the
 *     message has no position
 * @param line counted from 1; 0 if the message has no position
 * @param column counted from 1, in bytes; 0 if the message has none
 * @param severity how serious it is
 * @param text the message itself
 * @serial exclude
 */
@SuppressWarnings("InvalidBlockTag") // Without @serial, JDK 17 asks for comments on fields that cannot have any.
public record Diagnostic(String file, int line, int column, Severity severity, String text) implements Serializable {
    /** The {@link #file()} of the program's own source, for which each driver invents another name. */
    public static final String SOURCE = "<source>";

    /** How serious a diagnostic is. */
    public enum Severity {
        /** Stops the build. */
        ERROR,
        /** Does not stop the build. */
        WARNING,
        /** Adds to an error or a warning. */
        NOTE
    }

    /** Returns the form that editors understand: {@code file:line:column: severity: text}. */
    @Override
    public String toString() {
        String position = file + (line > 0 ? ":" + line : "") + (column > 0 ? ":" + column : "");
        return (position.isEmpty() ? "" : position + ": ") + severity.name().toLowerCase(Locale.ROOT) + ": " + text;
    }
}
