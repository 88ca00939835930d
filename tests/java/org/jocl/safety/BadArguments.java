package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.ramp;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jocl.*;

/** The ways to get one argument wrong, by its type. */
@SuppressWarnings("deprecation")
final class BadArguments {
    /** The name of the case that leaves a call valid. */
    static final String NONE = "as it is";

    private static final long[] SIZES = {
        -1, 0, 3, 65, 1L << 31, (1L << 32) + 16, 1L << 62, Long.MAX_VALUE, Long.MIN_VALUE, -4
    };
    private static final int[] COUNTS = {-1, 0, 2, 5, 1 << 20, Integer.MAX_VALUE, Integer.MIN_VALUE};

    private final List<Mistake> mistakes = new ArrayList<>();
    private final Scene scene;
    private boolean changesContexts;

    /** Turns a valid argument into another. One that is not {@code certain} to be wrong need only be survived. */
    record Mistake(String name, boolean certain, UnaryOperator<Object> change) {}

    private BadArguments(Scene scene) {
        this.scene = scene;
    }

    /** The parameter's name is given, because JOCL's jar does not have it. */
    static List<Mistake> of(Method function, int index, String name, Scene scene) {
        BadArguments all = new BadArguments(scene);
        all.changesContexts = function.getName().matches("cl(Retain|Release|Terminate|Set)Context.*");
        if (index == 0) {
            all.maybe(NONE, valid -> valid);
        }
        all.addFor(function.getParameterTypes()[index], name);
        return all.mistakes;
    }

    private void maybe(String name, UnaryOperator<Object> change) {
        mistakes.add(new Mistake(name, false, change));
    }

    private void certain(String name, UnaryOperator<Object> change) {
        mistakes.add(new Mistake(name, true, change));
    }

    private void addFor(Class<?> type, String name) {
        if (type == int.class) {
            IntStream.of(COUNTS).forEach(count -> maybe("" + count, valid -> count));
        } else if (type == long.class && name.matches(".*flags|properties|device_type")) {
            LongStream.range(0, 13)
                    .forEach(bit -> maybe("with bit " + bit + " flipped", valid -> (long) valid ^ 1L << bit));
            maybe("all bits", valid -> -1L);
        } else if (type == long.class) {
            LongStream.of(SIZES).forEach(size -> maybe("" + size, valid -> size));
        } else if (type == boolean.class) {
            maybe("the opposite", valid -> !(boolean) valid);
        } else {
            maybe("null", valid -> null);
            addForObject(type, name);
        }
    }

    private void addForObject(Class<?> type, String name) {
        if (type.isArray()) {
            addForArray(type.getComponentType(), name);
        } else if (type == Pointer.class) {
            addForPointer();
        } else if (type == ByteBuffer.class) {
            certain("never mapped", valid -> scene.guarded(Scene.SIZE));
            certain("on the heap", valid -> ByteBuffer.allocate(Scene.SIZE));
            certain("inside the mapping", valid -> ((ByteBuffer) valid).slice(4, 4));
        } else if (type == String.class) {
            Stream.of(
                            "",
                            " ",
                            "\0",
                            "\uD800",
                            "-D",
                            "-I",
                            "\"",
                            "x".repeat(5000),
                            "-D" + "x".repeat(100_000),
                            "-cl-std=",
                            "%s%n%s")
                    .forEach(text -> maybe("text %.8s of %d".formatted(printable(text), text.length()), valid -> text));
        } else if (type.getSimpleName().contains("_propert")) {
            addForProperties(type);
        } else if (NativePointerObject.class.isAssignableFrom(type)) {
            addForHandle(type, name);
        } else if (type.getSimpleName().startsWith("cl_")) {
            addForStruct(type);
        }
    }

    private void addForArray(Class<?> element, String name) {
        maybe("empty", valid -> Array.newInstance(element, 0));
        boolean isIgnored = name.equals("args_mem_loc");
        if (isIgnored
                || name.endsWith("_ret")
                || element == byte.class
                || (element == int.class && !name.endsWith("_list"))) {
            return;
        }
        if (element == long.class) {
            maybe("one element", valid -> new long[] {1});
        }
        BadArguments inner = new BadArguments(scene);
        inner.addFor(element, name);
        boolean output =
                Set.of("platforms", "devices", "out_devices", "kernels").contains(name);
        for (int i = 0; i < (name.matches(".*origin|region|(buffer|host)_offset") ? 3 : 1); i++) {
            int index = i;
            for (Mistake mistake : inner.mistakes) {
                // A huge launch is valid and takes for ever, and a binary that is cut short is a damaged one.
                if (name.matches("global_work_size|lengths")
                        && Long.parseLong(mistake.name()) > 3
                        && (name.startsWith("global") || mistake.name().equals("65"))) {
                    continue;
                }
                mistakes.add(new Mistake("[" + i + "] " + mistake.name(), mistake.certain() && !output, valid -> {
                    Object array = valid == null ? Array.newInstance(element, 1) : valid;
                    int at = Math.min(index, Array.getLength(array) - 1);
                    Array.set(array, at, mistake.change().apply(Array.get(array, at)));
                    return array;
                }));
            }
        }
    }

    private void addForPointer() {
        maybe("NULL", valid -> new Pointer());
        maybe("to no bytes", valid -> Pointer.to(new byte[0]));
        maybe("to one direct byte", valid -> Pointer.to(scene.guarded(1)));
        maybe("to one heap byte", valid -> Pointer.to(new byte[1]));
        maybe("to an array", valid -> Pointer.to(new int[1024]));
        maybe("to arbitrary bits", valid -> Pointer.to(ramp(Scene.SIZE)));
        maybe(
                "to read-only guard bytes",
                valid -> Pointer.to(scene.guarded(Scene.SIZE).asReadOnlyBuffer()));
        maybe("to a handle", valid -> Pointer.to(scene.buffer()));
        maybe("to a handle of another kind", valid -> Pointer.to(scene.sampler()));
        maybe("to no handles", valid -> Pointer.to(new cl_mem[0]));
        maybe("to null slots", valid -> Pointer.to(new NativePointerObject[8]));
        maybe("to a pointer", valid -> Pointer.to(scene.host()));
        maybe("to SVM", valid -> scene.svm());
        maybe("an offset from NULL", valid -> new Pointer().withByteOffset(4096));
        certain("into freed SVM", valid -> {
            Pointer memory = scene.svm();
            Pointer alias = memory.withByteOffset(0);
            clSVMFree(scene.device.context(), memory);
            return alias;
        });
        maybe("moved by 1", valid -> valid == null ? null : ((Pointer) valid).withByteOffset(1));
        for (long offset : new long[] {-1, 4097, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE}) {
            certain(
                    "moved by " + offset,
                    valid -> (valid == null ? scene.host() : (Pointer) valid).withByteOffset(offset));
        }
    }

    private void addForHandle(Class<?> type, String name) {
        maybe("blank", valid -> construct(type));
        if (name.equals("event") && type == cl_event.class) {
            maybe("released", valid -> released(scene.finishedEvent()));
            return;
        }
        certain("filled by a query for another kind", valid -> {
            NativePointerObject forged = (NativePointerObject) construct(type);
            int query = type == cl_context.class ? CL_QUEUE_DEVICE : CL_QUEUE_CONTEXT;
            clGetCommandQueueInfo(scene.device.queue(), query, 8, Pointer.to(forged), null);
            return forged;
        });
        Map<Class<?>, Supplier<NativePointerObject>> makers = Map.of(
                cl_context.class,
                scene.device::newContext,
                cl_command_queue.class,
                () -> scene.device.newQueue(0),
                cl_mem.class,
                scene::buffer,
                cl_sampler.class,
                scene::sampler,
                cl_program.class,
                scene::source,
                cl_kernel.class,
                scene::kernel,
                cl_command_buffer_khr.class,
                scene::commandBuffer,
                cl_semaphore_khr.class,
                scene::semaphore,
                cl_event.class,
                scene::finishedEvent);
        if (type == cl_context.class && !changesContexts) {
            // A GPU is slow to make contexts.
            certain("released", valid -> scene.releasedContext());
            maybe("another", valid -> scene.otherContext());
        } else if (makers.containsKey(type)) {
            certain("released", valid -> released(makers.get(type).get()));
            maybe("another", valid -> makers.get(type).get());
        }
        TestDevice device = scene.device;
        if (type == cl_mem.class) {
            maybe("an image", valid -> scene.image());
            maybe("a pipe", valid -> scene.pipe());
            maybe(
                    "a sub-buffer",
                    valid -> device.own(clCreateSubBuffer(
                            scene.buffer(),
                            0,
                            CL_BUFFER_CREATE_TYPE_REGION,
                            new cl_buffer_region(0, Scene.SIZE),
                            null)));
            maybe("one byte", valid -> device.buffer(1));
            maybe(
                    "of another context",
                    valid -> device.own(clCreateBuffer(scene.otherContext(), 0, Scene.SIZE, null, null)));
        } else if (type == cl_command_queue.class) {
            maybe(
                    "of another context",
                    valid -> device.own(clCreateCommandQueue(scene.otherContext(), device.id(), 0, null)));
        } else if (type == cl_program.class) {
            maybe("built, with kernels", valid -> {
                // The scene shares this program, and the call may be a release.
                clRetainProgram(scene.program());
                return device.own(scene.program());
            });
            maybe("only compiled", valid -> scene.compiled());
            maybe("failed to build", valid -> {
                cl_program broken = scene.source();
                assertFails(CL_BUILD_PROGRAM_FAILURE, () -> clBuildProgram(broken, 0, null, "-Dsample=1", null, null));
                return broken;
            });
            maybe(
                    "an unbuilt binary",
                    valid -> device.own(clCreateProgramWithBinary(
                            device.context(),
                            1,
                            device.ids(),
                            new long[] {scene.binary().length},
                            new byte[][] {scene.binary()},
                            null,
                            null)));
        } else if (type == cl_event.class) {
            maybe("a failed user event", valid -> {
                cl_event failed = device.userEvent();
                clSetUserEventStatus(failed, -1);
                return failed;
            });
        } else if (type == cl_command_buffer_khr.class) {
            maybe("finalised", valid -> {
                cl_command_buffer_khr commands = scene.commandBuffer();
                clFinalizeCommandBufferKHR(commands);
                return commands;
            });
        } else if (type == cl_kernel.class) {
            maybe("without arguments", valid -> device.own(clCreateKernel(scene.program(), "sample", null)));
        }
    }

    private void addForProperties(Class<?> type) {
        maybe("empty", valid -> construct(type));
        long[] keys = {
            1,
            CL_CONTEXT_PLATFORM,
            CL_GL_CONTEXT_KHR,
            CL_QUEUE_PROPERTIES,
            CL_QUEUE_SIZE,
            CL_DEVICE_PARTITION_EQUALLY,
            CL_DEVICE_PARTITION_BY_COUNTS,
            CL_SAMPLER_FILTER_MODE
        };
        for (long key : keys) {
            for (long value : new long[] {0, -1, 12345}) {
                maybe(key + "=" + value, valid -> {
                    Object properties = construct(type);
                    try {
                        type.getMethod("addProperty", long.class, long.class).invoke(properties, key, value);
                    } catch (ReflectiveOperationException e) {
                        throw new LinkageError(e.getMessage(), e);
                    }
                    return properties;
                });
            }
        }
    }

    private void addForStruct(Class<?> type) {
        for (Field field : type.getFields()) {
            BadArguments inner = new BadArguments(scene);
            inner.addFor(field.getType(), field.getName());
            for (Mistake mistake : inner.mistakes) {
                maybe(field.getName() + " " + mistake.name(), valid -> {
                    Object struct = valid == null ? construct(type) : valid;
                    try {
                        field.set(struct, mistake.change().apply(field.get(struct)));
                    } catch (IllegalAccessException e) {
                        throw new LinkageError(e.getMessage(), e);
                    }
                    return struct;
                });
            }
        }
    }

    private static String printable(String text) {
        return text.replace("\0", "NUL").replaceAll("[^ -~]", "?");
    }

    private static Object released(NativePointerObject handle) {
        TestDevice.release(handle);
        return handle;
    }

    private static Object construct(Class<?> type) {
        try {
            return type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
