package org.jocl.fuzz.concurrent;

import static org.jocl.CL.*;

import org.jocl.cl_command_queue;
import org.jocl.fuzz.Journal;

/** A command queue, with a name for the journal. */
record Queue(String name, cl_command_queue handle, boolean inOrder) {
    static Queue any(Driver driver, Dice dice, String name) {
        return create(driver, name, !driver.pickOutOfOrder(dice));
    }

    @SuppressWarnings("deprecation") // The one constructor that every driver has.
    static Queue create(Driver driver, String name, boolean inOrder) {
        long properties = inOrder ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        Journal.note("clCreateCommandQueue", name, properties);
        return new Queue(name, clCreateCommandQueue(driver.context, driver.device, properties, null), inOrder);
    }

    void flush() {
        Journal.note("clFlush", this);
        clFlush(handle);
    }

    void finish() {
        Journal.note("clFinish", this);
        clFinish(handle);
    }

    void release() {
        Journal.note("clReleaseCommandQueue", this);
        clReleaseCommandQueue(handle);
    }

    @Override
    public String toString() {
        return inOrder ? name : name + " (out of order)";
    }
}
