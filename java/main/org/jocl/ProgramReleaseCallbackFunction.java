package org.jocl;

/** Called when a program is destroyed. It may run on any thread. */
@FunctionalInterface
public interface ProgramReleaseCallbackFunction {
    /**
     * The callback.
     *
     * @param program equal to the released handle; it can no longer be used
     * @param user_data the object that was given with the callback
     */
    void function(cl_program program, Object user_data);
}
