package dev.ochre.internal;

import dev.ochre.error.BuildLog;
import java.util.ArrayList;
import java.util.List;
import org.jocl.CLException;

/** Makes the exceptions that the native library throws. */
public final class Exceptions {
    private static final int SVM_ALLOCATION_FAILED = -1;

    private Exceptions() {}

    /**
     * Returns the exception of the status's own class, or a plain one where the status has none. {@code deviceNames}
     * and {@code logs} run in parallel, and are empty unless a build, compile or link failed.
     */
    public static CLException create(int status, String message, String function, String[] deviceNames, String[] logs) {
        // clSVMAlloc has no status of its own. JOCL reports -1 for it, which does not mean that no device was found.
        if (status == SVM_ALLOCATION_FAILED && function.equals("clSVMAlloc")) {
            return new CLException(message, status, function);
        }
        List<BuildLog> buildLogs = new ArrayList<>();
        for (int index = 0; index < logs.length; index++) {
            buildLogs.add(new BuildLog(deviceNames[index], logs[index]));
        }
        return (CLException) TypedExceptions.create(status, message, function, buildLogs);
    }
}
