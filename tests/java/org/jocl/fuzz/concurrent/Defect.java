package org.jocl.fuzz.concurrent;

/** Faults of drivers that a valid program meets without Ochre too. Programs avoid each on its driver alone. */
enum Defect {
    /** A blocking write returns once the driver has a copy of the data. OpenCL 1.2 allowed that. */
    BLOCKING_WRITE_RETURNS_EARLY("NVIDIA|Intel"),
    RECTANGLE_COPY_OF_SUB_BUFFER_CRASHES("PoCL 3\\.", Guard.IN_OCHRE),
    /** An unmap frees the first mapping at its address, even one that another thread's map is still making. */
    CONCURRENT_MAPS_CRASH("PoCL", Guard.IN_OCHRE),
    /** Ochre's guard against that lets an unmap's event end before the count falls; see docs/stand-ins.md. */
    MAP_COUNT_LAGS("PoCL"),
    /** Failing a user event while another thread is in the middle of enqueuing a command behind it. */
    FAILURE_DURING_ENQUEUE_CRASHES("PoCL", Guard.IN_OCHRE),
    /** While several threads work, commands now and then never run. After a failed command, such a queue crashes. */
    OUT_OF_ORDER_QUEUES_STALL("Intel"),
    /** When threads map one range at once, a mapping is now and then left behind, and the buffer is never deleted. */
    CONCURRENT_MAPS_LEAK("Intel"),
    /** A map for writing ends before a read that it waits for has delivered its data. */
    MAP_OVERTAKES_READS("NVIDIA"),
    /** Ochre cannot guard a map that does not block while a user event is open. */
    MAP_RACES_WITH_PENDING_UNMAP("NVIDIA"),
    CONCURRENT_UNMAPS_ARE_REFUSED("NVIDIA"),
    /** A buffer's destructor callback comes before a pending read of it has delivered its data. */
    DELETES_BEFORE_DELIVERING("NVIDIA"),
    /** A transfer can be refused if its memory was that of a buffer whose destructor callback has only just come. */
    LETS_GO_OF_HOST_MEMORY_LATE("NVIDIA"),
    FAILED_COMMAND_CRASHES_OR_SUCCEEDS("PoCL|Intel", Guard.IN_OCHRE);

    /** A defect that Ochre guards against is avoided only on JOCL. */
    enum Guard {
        NONE,
        IN_OCHRE
    }

    final String driverPattern;
    final Guard guard;

    Defect(String driverPattern) {
        this(driverPattern, Guard.NONE);
    }

    Defect(String driverPattern, Guard guard) {
        this.driverPattern = driverPattern;
        this.guard = guard;
    }
}
