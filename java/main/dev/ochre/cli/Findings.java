package dev.ochre.cli;

/** Prints the doctor's findings as they come, so that the last line shows how far a crashing driver let it get. */
final class Findings {
    private static final int MARGIN = 9;

    private int problems;

    void fine(String finding) {
        print("ok", finding);
    }

    void problem(String finding, String advice) {
        problems++;
        print("PROBLEM", finding + "\n" + advice);
    }

    int problems() {
        return problems;
    }

    private static void print(String mark, String text) {
        System.out.print(mark + text.indent(MARGIN).substring(mark.length()));
    }
}
