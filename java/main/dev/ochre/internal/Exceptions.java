package dev.ochre.internal;

import dev.ochre.error.BuildLog;
import dev.ochre.error.BuildProgramFailureException;
import dev.ochre.error.InvalidDeviceQueueException;
import dev.ochre.error.InvalidGlSharegroupReferenceKhrException;
import dev.ochre.error.PlatformNotFoundKhrException;
import dev.ochre.error.Status;
import java.util.ArrayList;
import java.util.List;
import org.jocl.CLException;

/** Makes the exceptions that the native library throws. */
public final class Exceptions {
    private static final String SVM_ALLOC = "clSVMAlloc";
    private static final int SVM_ALLOCATION_FAILED = -1;
    /** The one positive status that JOCL has words for. */
    private static final int SOURCE_ERROR = 1;

    private Exceptions() {}

    /**
     * Returns the exception of the status's own class, or a plain one where the status has none. {@code deviceNames}
     * and {@code logs} run in parallel, and are empty unless a build, compile or link failed.
     */
    public static CLException create(int status, String message, String function, String[] deviceNames, String[] logs) {
        List<BuildLog> buildLogs = new ArrayList<>();
        for (int index = 0; index < logs.length; index++) {
            buildLogs.add(new BuildLog(deviceNames[index], logs[index]));
        }
        if (!"plain".equals(System.getProperty("ochre.messages"))) {
            return typed(status, message, function, buildLogs);
        }
        String plain = plainMessage(status, function, logs);
        CLException failure = typed(status, plain, function, buildLogs);
        if (!plain.equals(message)) {
            // Not as the cause, which is null on JOCL: programs that unwrap causes would find the longer message.
            CLException explanation = new CLException(message, status, function);
            explanation.setStackTrace(new StackTraceElement[0]);
            failure.addSuppressed(explanation);
        }
        return failure;
    }

    private static CLException typed(int status, String message, String function, List<BuildLog> logs) {
        // clSVMAlloc has no status of its own. JOCL reports -1 for it, which does not mean that no device was found.
        if (status == SVM_ALLOCATION_FAILED && function.equals(SVM_ALLOC)) {
            return new CLException(message, status, function);
        }
        return (CLException) TypedExceptions.create(status, message, function, logs);
    }

    /** The message that JOCL gives. */
    private static String plainMessage(int status, String function, String[] logs) {
        if (function.equals(SVM_ALLOC)) {
            return "Could not allocate SVM pointer";
        }
        if (status == SOURCE_ERROR) {
            return "Error in program source code";
        }
        if (!isNamedByJocl(status)) {
            return "INVALID error code: " + status;
        }
        StringBuilder message = new StringBuilder(Status.of(status).name());
        if (status == BuildProgramFailureException.CODE && logs.length > 0) {
            message.append('\n');
            for (int index = 0; index < logs.length; index++) {
                message.append("Build log for device " + index + ":\n" + logs[index] + "\n");
            }
        }
        return message.toString();
    }

    /** JOCL's names end with OpenCL 2.0. */
    private static boolean isNamedByJocl(int status) {
        return (status >= InvalidDeviceQueueException.CODE && Status.of(status).isKnown())
                || status == InvalidGlSharegroupReferenceKhrException.CODE
                || status == PlatformNotFoundKhrException.CODE;
    }
}
