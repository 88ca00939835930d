package org.jocl.safety;

import static org.jocl.CL.*;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jocl.*;

/** A function of {@code CL} with arguments for it. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Call(Method function, Object[] arguments) {
    /** Every OpenCL function that {@code CL} declares. */
    static List<Method> functions() {
        return Stream.of(CL.class.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers())
                        && method.getName().matches("cl[A-Z].*"))
                .sorted(Comparator.comparing(Method::getName).thenComparing(Method::toString))
                .toList();
    }

    /** A call with null, zero or true for everything but {@code errcode_ret}. */
    static Call ofNothing(Method function) {
        Object[] arguments = Stream.of(function.getParameterTypes())
                .map(type -> type == boolean.class ? true : Array.get(Array.newInstance(type, 1), 0))
                .toArray();
        Call call = new Call(function, arguments);
        return call.indexOf("errcode_ret") < 0 ? call : call.with(call.indexOf("errcode_ret"), new int[1]);
    }

    int indexOf(String parameter) {
        return Stream.of(function.getParameters())
                .map(Parameter::getName)
                .toList()
                .indexOf(parameter);
    }

    Call with(int index, Object value) {
        Object[] changed = arguments.clone();
        changed[index] = value;
        return new Call(function, changed);
    }

    /** Makes the call with the switch in the given position, which is on again afterwards. */
    Outcome make(boolean exceptions) {
        setExceptionsEnabled(exceptions);
        try {
            Object result = function.invoke(null, arguments);
            return new Outcome(result, status(result), null);
        } catch (InvocationTargetException e) {
            return new Outcome(
                    null,
                    e.getCause() instanceof CLException failure ? failure.getStatus() : CL_JOCL_INTERNAL_ERROR,
                    e.getCause());
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        } finally {
            setExceptionsEnabled(true);
        }
    }

    private int status(Object result) {
        if (result instanceof Integer status) {
            return status;
        } else if (indexOf("errcode_ret") >= 0
                && arguments[indexOf("errcode_ret")] instanceof int[] code
                && code.length > 0) {
            return code[0];
        }
        return result == null && function.getReturnType() != void.class ? -1 : CL_SUCCESS;
    }

    record Outcome(Object result, int status, Throwable thrown) {}
}
