package org.jocl;

/** Called when a memory object is destroyed. It may run on any thread. */
@FunctionalInterface
public interface MemObjectDestructorCallbackFunction {
    /**
     * The callback.
     *
     * @param memobj equal to the released handle; it can no longer be used
     * @param user_data the object that was given with the callback
     */
    void function(cl_mem memobj, Object user_data);
}
