package dev.ochre.bench;

import java.util.List;

/** A name for the report, and the command that starts its {@link Worker}. An absent contender has no command. */
record Contender(String name, List<String> command) {
    boolean present() {
        return !command.isEmpty();
    }

    Cell on(String workload) {
        return on(workload, 0);
    }

    Cell on(String workload, int bytes) {
        return new Cell(this, workload, bytes, 1);
    }

    /** One figure of a table. */
    record Cell(Contender contender, String workload, int bytes, int threads) {
        Cell withThreads(int count) {
            return new Cell(contender, workload, bytes, count);
        }

        String request(int millis) {
            return workload + " " + bytes + " " + threads + " " + millis;
        }
    }
}
