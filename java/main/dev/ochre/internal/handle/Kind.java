package dev.ochre.internal.handle;

import static org.jocl.CL.CL_EVENT_CONTEXT;
import static org.jocl.CL.CL_KERNEL_CONTEXT;
import static org.jocl.CL.CL_MEM_CONTEXT;
import static org.jocl.CL.CL_PROGRAM_CONTEXT;
import static org.jocl.CL.CL_QUEUE_CONTEXT;
import static org.jocl.CL.CL_SAMPLER_CONTEXT;

import dev.ochre.internal.result.Tokens;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.NativePointerObject;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;
import org.jocl.cl_sampler;

/** The functions that count references to, and describe, one kind of OpenCL object. */
public record Kind<H extends NativePointerObject>(
        ToIntFunction<H> retainer, ToIntFunction<H> releaser, Function<H, Info> describer, int contextQuery) {
    public static final Kind<cl_device_id> DEVICE = new Kind<>(
            CL::clRetainDevice,
            CL::clReleaseDevice,
            handle -> (name, size, value, out) -> CL.clGetDeviceInfo(handle, name, size, value, out),
            0);
    public static final Kind<cl_context> CONTEXT = new Kind<>(
            CL::clRetainContext,
            CL::clReleaseContext,
            handle -> (name, size, value, out) -> CL.clGetContextInfo(handle, name, size, value, out),
            0);
    public static final Kind<cl_command_queue> QUEUE = new Kind<>(
            CL::clRetainCommandQueue,
            CL::clReleaseCommandQueue,
            handle -> (name, size, value, out) -> CL.clGetCommandQueueInfo(handle, name, size, value, out),
            CL_QUEUE_CONTEXT);
    public static final Kind<cl_mem> MEMORY = new Kind<>(
            CL::clRetainMemObject,
            CL::clReleaseMemObject,
            handle -> (name, size, value, out) -> CL.clGetMemObjectInfo(handle, name, size, value, out),
            CL_MEM_CONTEXT);
    public static final Kind<cl_sampler> SAMPLER = new Kind<>(
            CL::clRetainSampler,
            CL::clReleaseSampler,
            handle -> (name, size, value, out) -> CL.clGetSamplerInfo(handle, name, size, value, out),
            CL_SAMPLER_CONTEXT);
    public static final Kind<cl_program> PROGRAM = new Kind<>(
            CL::clRetainProgram,
            CL::clReleaseProgram,
            handle -> (name, size, value, out) -> CL.clGetProgramInfo(handle, name, size, value, out),
            CL_PROGRAM_CONTEXT);
    public static final Kind<cl_kernel> KERNEL = new Kind<>(
            CL::clRetainKernel,
            CL::clReleaseKernel,
            handle -> (name, size, value, out) -> CL.clGetKernelInfo(handle, name, size, value, out),
            CL_KERNEL_CONTEXT);
    public static final Kind<cl_event> EVENT = new Kind<>(
            CL::clRetainEvent,
            CL::clReleaseEvent,
            handle -> (name, size, value, out) -> CL.clGetEventInfo(handle, name, size, value, out),
            CL_EVENT_CONTEXT);

    public Info info(H handle) {
        return describer.apply(handle);
    }

    public void addReference(H handle) {
        Calls.check(retainer.applyAsInt(handle));
    }

    /**
     * Makes an object and gives it to a new owner, which takes over the reference unless it throws. Nothing is allocated
     * between the two, so the heap running out leaves nothing behind.
     */
    public <R> R own(Supplier<H> make, Function<H, R> owner) {
        H handle = make.get();
        try {
            return owner.apply(handle);
        } catch (RuntimeException | Error failure) {
            release(handle);
            throw failure;
        }
    }

    /** As {@link #own}, for a further reference to {@code handle}, in a handle object of its own. */
    public <R> R share(H handle, Function<H, R> owner) {
        H copy = Tokens.copy(handle);
        return own(
                () -> {
                    addReference(copy);
                    return copy;
                },
                owner);
    }

    /** As {@link #share}, for a user's handle, which must belong to {@code context}. */
    public <R> R adopt(cl_context context, H handle, Function<H, R> owner) {
        if (!info(handle).handle(contextQuery, new cl_context()).equals(context)) {
            throw new IllegalArgumentException(handle + " belongs to another context");
        }
        return share(handle, owner);
    }

    public void release(H handle) {
        try {
            Calls.check(releaser.applyAsInt(handle));
        } catch (CLException releasedThroughTheHandle) {
            // The object is gone, which is all that was wanted.
        }
    }
}
