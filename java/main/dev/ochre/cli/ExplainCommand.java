package dev.ochre.cli;

import dev.ochre.error.Status;
import java.util.List;
import java.util.Locale;

/** Prints the catalogue's entry for a status. It needs no native code. */
final class ExplainCommand implements Command {
    private static final int LABEL_WIDTH = 14;
    private static final int LINE_WIDTH = 100;
    private static final int MOST_SUGGESTIONS = 8;

    @Override
    public String usage() {
        return "explain CODE|NAME";
    }

    @Override
    public String description() {
        return "Explains a status, such as -54 or invalid_work_group_size.";
    }

    @Override
    public boolean run(List<String> arguments) {
        if (arguments.isEmpty()) {
            throw new UsageException("no status given");
        }
        if (arguments.size() > 1) {
            throw UsageException.unexpected(arguments.get(1));
        }
        Status status = lookUp(arguments.get(0).strip());
        System.out.println(status);
        print("Meaning", status.meaning());
        print("Also called", String.join(", ", status.aliases()));
        print("Since", status.since().map(version -> "OpenCL " + version).orElse(""));
        print("Extensions", String.join(", ", status.extensions()));
        print("Thrown as", status.code() == 0 ? "" : status.exceptionType().getName());
        print("Returned by", String.join(", ", status.functions()));
        Status negated = Status.of(-status.code());
        print("See also", status.code() > 0 && negated.isKnown() ? negated.toString() : "");
        return true;
    }

    private static Status lookUp(String word) {
        try {
            return Status.of(Integer.parseInt(word));
        } catch (NumberFormatException e) {
            return Status.find(word).orElseThrow(() -> unknownName(word));
        }
    }

    private static UsageException unknownName(String word) {
        List<String> similar = Status.values().stream()
                .map(Status::name)
                .filter(name -> name.contains(word.toUpperCase(Locale.ROOT)))
                .toList();
        boolean helpful = !similar.isEmpty() && similar.size() <= MOST_SUGGESTIONS;
        return new UsageException("\"" + word + "\" is neither a 32-bit code nor the name of a status"
                + (helpful ? "; similar: " + String.join(", ", similar) : ""));
    }

    /** Prints a labelled paragraph, unless it is empty. */
    private static void print(String label, String text) {
        if (text.isEmpty()) {
            return;
        }
        String line = ("  " + label + " ".repeat(LABEL_WIDTH)).substring(0, LABEL_WIDTH);
        for (String word : text.split(" ", -1)) {
            if (line.length() + 1 + word.length() > LINE_WIDTH) {
                System.out.println(line);
                line = " ".repeat(LABEL_WIDTH);
            }
            line += " " + word;
        }
        System.out.println(line);
    }
}
