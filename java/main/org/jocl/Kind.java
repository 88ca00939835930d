package org.jocl;

import org.jspecify.annotations.NullMarked;

/** The kinds of OpenCL object, in the order of {@code src/handle/object.rs}. */
@NullMarked
enum Kind {
    PLATFORM,
    DEVICE,
    CONTEXT,
    QUEUE,
    MEM,
    SAMPLER,
    PROGRAM,
    KERNEL,
    EVENT,
    SEMAPHORE,
    COMMAND_BUFFER,
    SHARED;

    @SuppressWarnings("EnumOrdinal") // The order is the contract with the native library.
    int code() {
        return ordinal();
    }

    /** A blank object of the class that stands for this kind. */
    NativePointerObject blank() {
        return switch (this) {
            case PLATFORM -> new cl_platform_id();
            case DEVICE -> new cl_device_id();
            case CONTEXT -> new cl_context();
            case QUEUE -> new cl_command_queue();
            case MEM -> new cl_mem();
            case SAMPLER -> new cl_sampler();
            case PROGRAM -> new cl_program();
            case KERNEL -> new cl_kernel();
            case EVENT -> new cl_event();
            case SEMAPHORE -> new cl_semaphore_khr();
            case COMMAND_BUFFER -> new cl_command_buffer_khr();
            case SHARED -> new Pointer();
        };
    }

    /** A blank object of {@code type}, or a plain one if no kind has that class. */
    static NativePointerObject blankOf(Class<?> type) {
        for (Kind kind : values()) {
            NativePointerObject blank = kind.blank();
            if (blank.getClass() == type) {
                return blank;
            }
        }
        return new NativePointerObject();
    }
}
