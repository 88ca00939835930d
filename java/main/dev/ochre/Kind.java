package dev.ochre;

import static org.jocl.CL.CL_EVENT_CONTEXT;
import static org.jocl.CL.CL_KERNEL_CONTEXT;
import static org.jocl.CL.CL_MEM_CONTEXT;
import static org.jocl.CL.CL_PROGRAM_CONTEXT;
import static org.jocl.CL.CL_QUEUE_CONTEXT;
import static org.jocl.CL.CL_SAMPLER_CONTEXT;

import dev.ochre.internal.Tokens;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.NativePointerObject;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;
import org.jocl.cl_sampler;

/** The functions that count references to, and describe, one kind of OpenCL object. */
record Kind<H extends NativePointerObject>(
        ToIntFunction<H> retainer, ToIntFunction<H> releaser, Function<H, Info> describer, int contextQuery) {
    static final Kind<cl_context> CONTEXT = new Kind<>(
            CL::clRetainContext,
            CL::clReleaseContext,
            handle -> (name, size, value, out) -> CL.clGetContextInfo(handle, name, size, value, out),
            0);
    static final Kind<cl_command_queue> QUEUE = new Kind<>(
            CL::clRetainCommandQueue,
            CL::clReleaseCommandQueue,
            handle -> (name, size, value, out) -> CL.clGetCommandQueueInfo(handle, name, size, value, out),
            CL_QUEUE_CONTEXT);
    static final Kind<cl_mem> MEMORY = new Kind<>(
            CL::clRetainMemObject,
            CL::clReleaseMemObject,
            handle -> (name, size, value, out) -> CL.clGetMemObjectInfo(handle, name, size, value, out),
            CL_MEM_CONTEXT);
    static final Kind<cl_sampler> SAMPLER = new Kind<>(
            CL::clRetainSampler,
            CL::clReleaseSampler,
            handle -> (name, size, value, out) -> CL.clGetSamplerInfo(handle, name, size, value, out),
            CL_SAMPLER_CONTEXT);
    static final Kind<cl_program> PROGRAM = new Kind<>(
            CL::clRetainProgram,
            CL::clReleaseProgram,
            handle -> (name, size, value, out) -> CL.clGetProgramInfo(handle, name, size, value, out),
            CL_PROGRAM_CONTEXT);
    static final Kind<cl_kernel> KERNEL = new Kind<>(
            CL::clRetainKernel,
            CL::clReleaseKernel,
            handle -> (name, size, value, out) -> CL.clGetKernelInfo(handle, name, size, value, out),
            CL_KERNEL_CONTEXT);
    static final Kind<cl_event> EVENT = new Kind<>(
            CL::clRetainEvent,
            CL::clReleaseEvent,
            handle -> (name, size, value, out) -> CL.clGetEventInfo(handle, name, size, value, out),
            CL_EVENT_CONTEXT);

    Info info(H handle) {
        return describer.apply(handle);
    }

    /** Takes a reference, and returns a handle object of its own for it. */
    H retain(H handle) {
        Calls.check(retainer.applyAsInt(handle));
        return Tokens.copy(handle);
    }

    /** Retains a user's handle, which must belong to {@code context}. */
    H adopt(Context context, H handle) {
        if (!info(handle).handle(contextQuery, new cl_context()).equals(context.handle())) {
            throw new IllegalArgumentException(handle + " belongs to another context");
        }
        return retain(handle);
    }

    void release(H handle) {
        try {
            Calls.check(releaser.applyAsInt(handle));
        } catch (CLException releasedThroughTheHandle) {
            // The object is gone, which is all that was wanted.
        }
    }
}
