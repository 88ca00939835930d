package dev.ochre.cli;

import java.util.List;
import org.jocl.CLException;

/** The entry point of {@code java -jar ochre.jar}. */
public final class Main {
    private static final String LAUNCH = "usage: java -jar ochre.jar ";
    private static final String ANY_COMMAND = "devices | explain | build | doctor | --help";
    private static final String EXIT_CODES = "Exit codes: 0 success, 1 failure, 2 bad arguments.";

    private Main() {}

    /**
     * Runs a command and exits: with 0 for success, 1 for failure and 2 for bad arguments.
     *
     * @param args the command and its arguments
     */
    public static void main(String[] args) {
        System.exit(run(List.of(args)));
    }

    private static int run(List<String> words) {
        List<Command> commands =
                List.of(new DevicesCommand(), new ExplainCommand(), new BuildCommand(), new DoctorCommand());
        if (words.isEmpty()) {
            return usageError("no command given", ANY_COMMAND);
        }
        String name = words.get(0);
        if (isHelp(name) || name.equals("help")) {
            System.out.println(LAUNCH + "COMMAND\n");
            commands.forEach(command -> System.out.println(help(command).indent(2)));
            System.out.println(EXIT_CODES);
            return 0;
        }
        for (Command command : commands) {
            if (command.usage().split(" ", 2)[0].equals(name)) {
                return run(command, words.subList(1, words.size()));
            }
        }
        return usageError("there is no command \"" + name + "\"", ANY_COMMAND);
    }

    private static int run(Command command, List<String> arguments) {
        if (arguments.stream().anyMatch(Main::isHelp)) {
            System.out.println(LAUNCH + help(command) + "\n" + EXIT_CODES);
            return 0;
        }
        try {
            return command.run(arguments) ? 0 : 1;
        } catch (Command.UsageException e) {
            return usageError(String.valueOf(e.getMessage()), command.usage());
        } catch (Command.FailureException | CLException e) {
            System.err.println("ochre: " + e.getMessage());
            return 1;
        } catch (UnsatisfiedLinkError e) {
            System.err.println("ochre: " + e.getMessage() + "\n" + Command.ASK_THE_DOCTOR);
            return 1;
        }
    }

    private static boolean isHelp(String word) {
        return word.equals("--help") || word.equals("-h");
    }

    private static String help(Command command) {
        return command.usage() + "\n" + command.description().indent(4);
    }

    private static int usageError(String problem, String usage) {
        System.err.println("ochre: " + problem + "\n" + LAUNCH + usage);
        return 2;
    }
}
