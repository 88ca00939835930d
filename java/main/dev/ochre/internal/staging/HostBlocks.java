package dev.ochre.internal.staging;

import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.CL_DEVICE_SVM_CAPABILITIES;
import static org.jocl.CL.CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
import static org.jocl.CL.CL_DEVICE_TYPE;
import static org.jocl.CL.CL_DEVICE_TYPE_CPU;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;
import static org.jocl.CL.CL_MEM_ALLOC_HOST_PTR;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_MEM_SVM_FINE_GRAIN_BUFFER;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clGetDeviceInfo;
import static org.jocl.CL.clSVMAlloc;
import static org.jocl.CL.clSVMFree;

import dev.ochre.internal.handle.Checks;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Tokens;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * Allocates the driver's host memory, which can be freed at a chosen moment and is not direct memory to the JVM. That is
 * a mapped buffer, which a GPU's driver page-locks. On a CPU, even a map on an idle queue waits for a core that no kernel
 * is using, so among CPUs it is fine-grained shared memory, which takes no command.
 */
public final class HostBlocks {
    /** Host memory, and how to free it. */
    record Block(ByteBuffer bytes, Runnable release) {
        void free() {
            try {
                release.run();
            } catch (CLException failure) {
                System.getLogger("dev.ochre").log(System.Logger.Level.WARNING, "Freeing host memory failed", failure);
            }
        }
    }

    private final cl_context context;
    private final List<cl_device_id> devices = new ArrayList<>();
    /** For maps and unmaps alone. */
    private @Nullable cl_command_queue queue;

    private boolean isClosed;

    /** It takes no references: the context's owner closes this first. */
    public HostBlocks(cl_context context, cl_device_id[] devices) {
        this.context = Tokens.copy(context);
        for (cl_device_id device : devices) {
            this.devices.add(Tokens.copy(device));
        }
    }

    public Block allocate(int bytes) {
        try {
            return devices.stream().allMatch(HostBlocks::isCpuWithFineGrain) ? shared(bytes) : mapped(bytes);
        } catch (CLException noneLeft) {
            // A driver may have less memory to lock than the host has memory.
            return new Block(ByteBuffer.allocateDirect(bytes), () -> {});
        }
    }

    public synchronized void close() {
        isClosed = true;
        if (queue != null) {
            Kind.QUEUE.release(queue);
            queue = null;
        }
    }

    private static boolean isCpuWithFineGrain(cl_device_id device) {
        Info info = (name, size, value, out) -> clGetDeviceInfo(device, name, size, value, out);
        try {
            return (info.int64(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0
                    && (info.int64(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
        } catch (CLException beforeOpenCl2) {
            return false;
        }
    }

    private Block shared(int bytes) {
        // Shared memory can be freed only through a context that is still held.
        return Kind.CONTEXT.share(context, held -> {
            Pointer memory = created(clSVMAlloc(held, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0));
            try {
                return new Block(created(memory.getByteBuffer(0, bytes)), () -> {
                    try {
                        clSVMFree(held, memory);
                    } finally {
                        Kind.CONTEXT.release(held);
                    }
                });
            } catch (RuntimeException | Error failure) {
                clSVMFree(held, memory);
                throw failure;
            }
        });
    }

    private Block mapped(int bytes) {
        cl_mem buffer = created(clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, null, null));
        try {
            Mapping mapping = new Mapping(queue(), buffer);
            Runnable unmap = () -> mapping.unmap(List.of());
            try {
                mapping.map(CL_MAP_READ | CL_MAP_WRITE, 0, bytes, null);
                return new Block(mapping.bytes(), unmap);
            } catch (RuntimeException | Error failure) {
                unmap.run();
                throw failure;
            }
        } finally {
            Kind.MEMORY.release(buffer);
        }
    }

    @SuppressWarnings("deprecation") // Its successor is missing from OpenCL 1.2, and so from macOS.
    private synchronized cl_command_queue queue() {
        if (isClosed) {
            throw new IllegalStateException("this Context is closed");
        }
        if (queue == null) {
            queue = created(clCreateCommandQueue(context, devices.get(0), 0, null));
            Checks.markOwn(queue);
        }
        return queue;
    }
}
