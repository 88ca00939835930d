package org.jocl;

/** Called when a build, a compile or a link has ended, well or not. It may run on any thread. */
@FunctionalInterface
public interface BuildProgramFunction {
    /**
     * The callback.
     *
     * @param program the program
     * @param user_data the object that was given with the callback
     */
    void function(cl_program program, Object user_data);
}
