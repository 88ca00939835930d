package org.jocl;

/** Would be called with a kernel's output; no released OpenCL has this. It may run on any thread. */
@FunctionalInterface
public interface PrintfCallbackFunction {
    /**
     * The callback.
     *
     * @param context the context
     * @param printf_data_len the text's length
     * @param printf_data_ptr the text
     * @param user_data the object that was given with the callback
     */
    void function(cl_context context, int printf_data_len, String printf_data_ptr, Object user_data);
}
