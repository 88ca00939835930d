package org.jocl;

/** Called when the driver has something to report about a context. It may run on any thread. */
@FunctionalInterface
public interface CreateContextFunction {
    /**
     * The callback.
     *
     * @param errinfo the driver's text
     * @param private_info always null
     * @param cb always 0
     * @param user_data the object that was given with the callback
     */
    void function(String errinfo, Pointer private_info, long cb, Object user_data);
}
