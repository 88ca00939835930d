package org.jocl;

/** Runs on the host as a command of a queue. It may run on any thread. */
@FunctionalInterface
public interface EnqueueNativeKernelFunction {
    /**
     * The callback.
     *
     * @param args the object that was given with the function
     */
    void function(Object args);
}
