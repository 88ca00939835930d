package org.jocl;

/** Called when a context is destroyed. It may run on any thread. */
@FunctionalInterface
public interface ContextDestructorCallbackFunction {
    /**
     * The callback.
     *
     * @param context equal to the released handle; it can no longer be used
     * @param user_data the object that was given with the callback
     */
    void function(cl_context context, Object user_data);
}
