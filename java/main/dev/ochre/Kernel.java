package dev.ochre;

import static dev.ochre.internal.handle.Calls.created;
import static java.util.stream.Collectors.joining;
import static org.jocl.CL.CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
import static org.jocl.CL.CL_KERNEL_FUNCTION_NAME;
import static org.jocl.CL.CL_KERNEL_LOCAL_MEM_SIZE;
import static org.jocl.CL.CL_KERNEL_PROGRAM;
import static org.jocl.CL.CL_KERNEL_WORK_GROUP_SIZE;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clGetKernelWorkGroupInfo;

import dev.ochre.internal.Native;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Tokens;
import java.util.Arrays;
import java.util.List;
import org.jocl.CLException;
import org.jocl.cl_kernel;
import org.jocl.cl_program;
import org.jspecify.annotations.Nullable;

/** A function that runs on the device: {@code kernel.over(n).run(arguments)}. Threads may launch it at the same time. */
public final class Kernel extends Resource<cl_kernel> {
    /** An argument that leaves a parameter as the last launch, or {@code clSetKernelArg} on the handle, set it. */
    public static final Object KEEP = ArgumentRule.Special.KEEP;

    final Context context;
    private final String name;
    private final List<Parameter> parameters;
    private final ArgumentRule[] rules;
    /** The core stores here the objects that it holds as arguments, so that they are not collected. */
    final @Nullable Object[] roots;

    /** Null if it was wrapped. */
    final Program.@Nullable Recipe recipe;
    /** Its {@code reqd_work_group_size}, if it has one that its devices agree on. */
    final long @Nullable [] requiredGroup;

    private final StructCheck structs;
    private volatile @Nullable WorkGroups workGroups;

    Kernel(
            Context context,
            cl_kernel handle,
            String name,
            List<Parameter> parameters,
            StructCheck structs,
            Program.@Nullable Recipe recipe) {
        this(
                context,
                handle,
                name,
                structs,
                recipe,
                parameters,
                requiredGroupOf(context, handle),
                rulesOf(parameters, structs),
                new Object[parameters.size()]);
    }

    /** Nothing may fail once the lease has been taken, so all is worked out before. */
    private Kernel(
            Context context,
            cl_kernel handle,
            String name,
            StructCheck structs,
            Program.@Nullable Recipe recipe,
            List<Parameter> parameters,
            long @Nullable [] requiredGroup,
            ArgumentRule[] rules,
            @Nullable Object[] roots) {
        // Through this action the lease holds the arguments, even if only the kernel's handle is left.
        super(Kind.KERNEL, handle, end -> Arrays.fill(roots, null), context.lease);
        this.context = context;
        this.name = name;
        this.structs = structs;
        this.recipe = recipe;
        this.parameters = parameters;
        this.requiredGroup = requiredGroup;
        this.rules = rules;
        this.roots = roots;
    }

    private static long @Nullable [] requiredGroupOf(Context context, cl_kernel handle) {
        long[] agreed = null;
        for (Device device : context.devices()) {
            Info info = (query, size, value, out) ->
                    clGetKernelWorkGroupInfo(handle, device.handle(), query, size, value, out);
            try {
                long[] required = info.int64s(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
                if (required[0] == 0 || (agreed != null && !Arrays.equals(agreed, required))) {
                    return null;
                }
                agreed = required;
            } catch (CLException notBuiltForThisDevice) {
                // Then it will not run there either.
            }
        }
        return agreed;
    }

    private static ArgumentRule[] rulesOf(List<Parameter> parameters, StructCheck structs) {
        return parameters.stream().map(it -> new ArgumentRule(it, structs)).toArray(ArgumentRule[]::new);
    }

    /**
     * {@return a kernel for a handle, with the arguments that are set on it} It takes a reference of its own.
     *
     * @param context the context that the handle belongs to
     * @param handle a kernel from {@code org.jocl}
     */
    public static Kernel wrap(Context context, cl_kernel handle) {
        String name = Kind.KERNEL.info(handle).text(CL_KERNEL_FUNCTION_NAME);
        return Kind.KERNEL.adopt(
                context.handle(),
                handle,
                own -> new Kernel(context, own, name, Parameter.allOf(own), StructCheck.ofSizes(context), null));
    }

    /** {@return the function's name} */
    public String name() {
        return name;
    }

    /** {@return the function's parameters, in their order} */
    public List<Parameter> parameters() {
        return parameters;
    }

    /** {@return the most work-items in a work-group of this kernel, that every device of the context allows} */
    public int maxWorkGroupSize() {
        return context.devices().stream().mapToInt(this::maxWorkGroupSize).min().orElseThrow();
    }

    /**
     * {@return the most work-items in a work-group of this kernel, on one device}
     *
     * @param device a device of the context
     */
    public int maxWorkGroupSize(Device device) {
        return Math.toIntExact(workGroupInfo(device).int64(CL_KERNEL_WORK_GROUP_SIZE));
    }

    /** Whether the kernel and its present arguments ask for more local memory than the device has. */
    boolean exceedsLocalMemory(Device device) {
        long available = device.localMemoryBytes();
        long result = with(open -> Native.localArgumentBytes(Tokens.of(open)));
        long ofArguments = Tokens.isMarked(result) ? Tokens.unmarked(result) : 0;
        // The driver's figure has the kernel's own variables too, but may have wrapped.
        return Math.max(ofArguments, workGroupInfo(device).int64(CL_KERNEL_LOCAL_MEM_SIZE)) > available;
    }

    private Info workGroupInfo(Device device) {
        return (query, size, value, out) ->
                with(open -> clGetKernelWorkGroupInfo(open, device.handle(), query, size, value, out));
    }

    /**
     * {@return a launch of this kernel, still without arguments} Its work-groups have the kernel's {@code
     * reqd_work_group_size}, or else a size that the driver picks, which must divide the range.
     *
     * @param globalSize the number of work-items in each of one to three dimensions; with a 0, nothing runs
     */
    public Launch over(long... globalSize) {
        return Launch.over(this, globalSize, false);
    }

    /**
     * {@return a launch of this kernel} This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param globalSize the number of work-items in each of one to three dimensions; with a 0, nothing runs
     */
    public Launch over(int... globalSize) {
        return over(Launch.widen(globalSize));
    }

    /**
     * {@return a launch over at least these work-items, rounded up to whole work-groups of a good size} The kernel must
     * test its own bounds. With {@link Launch#local}, or a {@code reqd_work_group_size}, it is rounded to that size.
     *
     * @param items the least number of work-items in each of one to three dimensions; with a 0, nothing runs
     */
    public Launch covering(long... items) {
        return Launch.over(this, items, true);
    }

    /**
     * {@return a launch over at least these work-items} This form is for Kotlin.
     *
     * @param items the least number of work-items in each of one to three dimensions; with a 0, nothing runs
     */
    public Launch covering(int... items) {
        return covering(Launch.widen(items));
    }

    WorkGroups workGroups() {
        WorkGroups known = workGroups;
        if (known == null) {
            known = new WorkGroups(context.devices(), groupLimit());
            workGroups = known;
        }
        return known;
    }

    /** As {@link #maxWorkGroupSize()}, but a wrapped kernel need not have been built for every device. */
    private int groupLimit() {
        int limit = Integer.MAX_VALUE;
        for (Device device : context.devices()) {
            try {
                limit = Math.min(limit, maxWorkGroupSize(device));
            } catch (CLException notBuiltForThisDevice) {
                // A launch there reports it.
            }
        }
        return limit;
    }

    /** Another object for the same function, with no arguments set. */
    Kernel twin() {
        return Kind.KERNEL.own(
                () -> with(open -> created(clCreateKernel(
                        Kind.KERNEL.info(open).handle(CL_KERNEL_PROGRAM, new cl_program()), name, null))),
                handle -> new Kernel(context, handle, name, parameters, structs, recipe));
    }

    /** Checks the arguments against the signature, and appends them to the packet. */
    void encode(@Nullable Object[] arguments, Packet packet) {
        if (arguments.length != rules.length && arguments.length != 0) {
            throw new IllegalArgumentException(
                    this + " takes " + rules.length + " arguments, but was given " + arguments.length);
        }
        packet.add(rules.length);
        for (int i = 0; i < rules.length; i++) {
            Object argument = arguments.length == 0 ? KEEP : arguments[i];
            if (argument instanceof Resource<?> resource && resource.isClosed()) {
                throw new IllegalStateException(describe(i) + " was given a closed " + kindOf(resource));
            }
            packet.givesNewObject = argument != roots[i];
            if (!rules[i].encode(argument, packet)) {
                throw new IllegalArgumentException(describe(i) + " was given " + rules[i].misfit(argument));
            }
        }
    }

    private String describe(int index) {
        String declaration = parameters.get(index).toString();
        return name + ": argument " + index + (declaration.isEmpty() ? "" : " (" + declaration + ")");
    }

    private static String kindOf(Resource<?> resource) {
        return resource.getClass().getSimpleName();
    }

    /** {@return the kernel's signature, as far as the driver tells it} */
    @Override
    public String toString() {
        return parameters.stream()
                .map(Parameter::toString)
                .map(declaration -> declaration.isEmpty() ? "?" : declaration)
                .collect(joining(", ", name + "(", ")"));
    }
}
