package org.jocl;

/** Called once, when a command has reached a status or has failed. It may run on any thread. */
@FunctionalInterface
public interface EventCallbackFunction {
    /**
     * The callback.
     *
     * @param event the command's event
     * @param command_exec_callback_type the status that was waited for, or a negative one after a failure
     * @param user_data the object that was given with the callback
     */
    void function(cl_event event, int command_exec_callback_type, Object user_data);
}
