package dev.ochre.error;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/**
 * What is known about an OpenCL status code. Two statuses are equal when their codes are.
 *
 * <pre>{@code
 * Status.of(-54).name();                       // CL_INVALID_WORK_GROUP_SIZE
 * Status.find("invalid_value").get().code();   // -30
 * }</pre>
 */
public final class Status {
    private final int code;
    private final List<String> names;
    private final String meaning;
    private final String since;
    private final List<String> extensions;
    private final List<String> functions;
    private final String exception;

    /** Takes the cells of the table, in which lists are comma-separated and what is absent is empty. */
    Status(
            int code,
            String names,
            String meaning,
            String since,
            String extensions,
            String functions,
            String exception) {
        this.code = code;
        this.names = split(names);
        this.meaning = meaning;
        this.since = since;
        this.extensions = split(extensions);
        this.functions = split(functions);
        this.exception = exception;
    }

    private static List<String> split(String cell) {
        return cell.isEmpty() ? List.of() : List.of(cell.split(",", -1));
    }

    /**
     * Looks a code up. This never fails: a code that is not in the catalogue gives a status that is not
     * {@linkplain #isKnown() known}.
     *
     * @param code any status code
     * @return its status
     */
    public static Status of(int code) {
        for (Status status : StatusTable.ALL) {
            if (status.code == code) {
                return status;
            }
        }
        return new Status(
                code, "", "a code that is not in the OpenCL registry; the driver's vendor may know it", "", "", "", "");
    }

    /**
     * Looks a name or an alias up.
     *
     * @param name in any letter case, with or without {@code CL_}
     * @return the status, or nothing if none has that name
     */
    public static Optional<Status> find(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        String wanted = upper.startsWith("CL_") ? upper : "CL_" + upper;
        return StatusTable.ALL.stream()
                .filter(status -> status.names.contains(wanted))
                .findFirst();
    }

    /**
     * Returns the catalogue.
     *
     * @return one status per known code, from the highest code to the lowest
     */
    public static List<Status> values() {
        return StatusTable.ALL;
    }

    /**
     * Returns the code.
     *
     * @return the number that OpenCL functions return
     */
    public int code() {
        return code;
    }

    /**
     * Returns the main name.
     *
     * @return a name such as {@code CL_INVALID_VALUE}, or {@code status 42} for a code that has none
     */
    public String name() {
        return names.isEmpty() ? "status " + code : names.get(0);
    }

    /**
     * Returns the other names of the code.
     *
     * @return names that other extensions give to the same number; mostly none
     */
    public List<String> aliases() {
        return names.isEmpty() ? names : names.subList(1, names.size());
    }

    /**
     * Says what the status means.
     *
     * @return a clause in lower case, without a full stop
     */
    public String meaning() {
        return meaning;
    }

    /**
     * Returns the OpenCL version that introduced the status.
     *
     * @return a version such as {@code 1.2}, or nothing if the status is not in the core
     */
    public Optional<String> since() {
        return since.isEmpty() ? Optional.empty() : Optional.of(since);
    }

    /**
     * Returns the extensions that provide the status, under any of its names.
     *
     * @return names such as {@code cl_khr_icd}; none for a core status
     */
    public List<String> extensions() {
        return extensions;
    }

    /**
     * Returns the core and {@code cl_khr} functions whose specification lists this error. Drivers return errors from
     * other functions too.
     *
     * @return C names, sorted; none for {@code CL_SUCCESS}
     */
    public List<String> functions() {
        return functions;
    }

    /**
     * Returns the class that a failure with this status is thrown as.
     *
     * @return the status's own class, or {@code CLException} itself if it has none
     */
    public Class<? extends CLException> exceptionType() {
        if (exception.isEmpty()) {
            return CLException.class;
        }
        try {
            // By name, so that the catalogue does not load a hundred classes; and relative, so that it can be shaded.
            return Class.forName(Status.class.getPackageName() + "." + exception)
                    .asSubclass(CLException.class);
        } catch (ClassNotFoundException e) {
            throw new TypeNotPresentException(exception, e);
        }
    }

    /**
     * Tells whether the catalogue has the code.
     *
     * @return whether it is among {@link #values()}
     */
    public boolean isKnown() {
        return StatusTable.ALL.contains(this);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Status status && status.code == code;
    }

    @Override
    public int hashCode() {
        return code;
    }

    /** Returns the name and the code, as in {@code CL_INVALID_VALUE (-30)}. */
    @Override
    public String toString() {
        return names.isEmpty() ? name() : name() + " (" + code + ")";
    }
}
