package org.jocl;

import dev.ochre.internal.Protocol;
import java.util.Arrays;
import org.jspecify.annotations.NullMarked;

/** The kinds of OpenCL object. */
@NullMarked
enum Kind {
    PLATFORM(Protocol.Kind.PLATFORM),
    DEVICE(Protocol.Kind.DEVICE),
    CONTEXT(Protocol.Kind.CONTEXT),
    QUEUE(Protocol.Kind.QUEUE),
    MEM(Protocol.Kind.MEM),
    SAMPLER(Protocol.Kind.SAMPLER),
    PROGRAM(Protocol.Kind.PROGRAM),
    KERNEL(Protocol.Kind.KERNEL),
    EVENT(Protocol.Kind.EVENT),
    SEMAPHORE(Protocol.Kind.SEMAPHORE),
    COMMAND_BUFFER(Protocol.Kind.COMMAND_BUFFER),
    SHARED(Protocol.Kind.SHARED);

    private final int code;

    Kind(int code) {
        this.code = code;
    }

    int code() {
        return code;
    }

    static Kind of(long code) {
        return Arrays.stream(values())
                .filter(kind -> kind.code == code)
                .findFirst()
                .orElseThrow();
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
