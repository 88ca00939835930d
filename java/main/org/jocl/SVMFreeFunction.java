package org.jocl;

/** Called to free shared virtual memory, which it does with {@link CL#clSVMFree}. It may run on any thread. */
@FunctionalInterface
public interface SVMFreeFunction {
    /**
     * The callback.
     *
     * @param queue the queue
     * @param num_svm_pointers the number of pointers
     * @param svm_pointers the memory to free
     * @param user_data the object that was given with the callback
     */
    void function(cl_command_queue queue, int num_svm_pointers, Pointer[] svm_pointers, Object user_data);
}
