/*
 * Only a program that was built from source with -cl-kernel-arg-info has argument info, and that option breaks the build
 * of a kernel without parameters. A bad option is a failed build.
 */
#include "stand-in.h"
#include <stdio.h>

static const char PTXAS_LOG[] = "ptxas application ptx input, line 21; fatal   : Parsing error: syntax error\n"
                                "ptxas fatal   : Ptx assembly aborted due to errors\n";

enum { MAX_LOG = 4096 };

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *status) {
    cl_program program = NEXT(clCreateProgramWithSource)(context, count, strings, lengths, status);
    if (program) {
        note(program, IS_FROM_SOURCE, true);
    }
    return program;
}

cl_kernel *kernels_of(cl_program program, size_t *count) {
    *count = 0;
    NEXT(clGetProgramInfo)(program, CL_PROGRAM_NUM_KERNELS, sizeof *count, count, NULL);
    cl_kernel *kernels = allocate((*count + 1) * sizeof *kernels);
    if (*count > 0 && NEXT(clCreateKernelsInProgram)(program, *count, kernels, NULL) != CL_SUCCESS) {
        *count = 0;
    }
    return kernels;
}

static bool has_kernel_without_parameters(cl_program program) {
    size_t count;
    cl_kernel *kernels = kernels_of(program, &count);
    bool found = false;
    for (size_t index = 0; index < count; index++) {
        cl_uint parameters = 0;
        NEXT(clGetKernelInfo)(kernels[index], CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL);
        found |= parameters == 0;
        NEXT(clReleaseKernel)(kernels[index]);
    }
    free(kernels);
    return found;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
    if (!notify && data) {
        return CL_INVALID_VALUE;
    }
    cl_int status = NEXT(clBuildProgram)(program, count, devices, options, NULL, NULL);
    note(program, HAD_BAD_OPTION, status == CL_INVALID_BUILD_OPTIONS);
    if (status == CL_INVALID_BUILD_OPTIONS) {
        status = CL_BUILD_PROGRAM_FAILURE;
    }
    if (status != CL_SUCCESS && status != CL_BUILD_PROGRAM_FAILURE) {
        return status;
    }
    bool has_info =
        status == CL_SUCCESS && noted(program, IS_FROM_SOURCE) && options && strstr(options, "-cl-kernel-arg-info");
    bool fails = has_info && has_kernel_without_parameters(program);
    note(program, HAS_ARGUMENT_INFO, has_info);
    note(program, FAILED_IN_PTXAS, fails);
    if (notify) {
        notify(program, data);
    }
    return fails ? CL_BUILD_PROGRAM_FAILURE : status;
}

/* PoCL's log ends with the option. */
static cl_int log_of_bad_option(cl_program program, cl_device_id device, size_t room, void *value, size_t *size_ret) {
    char original[MAX_LOG] = "", log[2 * MAX_LOG];
    NEXT(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, sizeof original, original, NULL);
    original[strcspn(original, "\n")] = 0;
    const char *space = strrchr(original, ' ');
    snprintf(log, sizeof log, "Error in processing command line: Don't understand command line argument \"%s\"!",
             space ? space + 1 : original);
    return answer(log, strlen(log) + 1, room, value, size_ret);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                             void *value, size_t *size_ret) {
    const cl_build_status failed = CL_BUILD_ERROR;
    if (name == CL_PROGRAM_BUILD_LOG && noted(program, HAD_BAD_OPTION)) {
        return log_of_bad_option(program, device, room, value, size_ret);
    }
    if (name == CL_PROGRAM_BUILD_LOG && noted(program, FAILED_IN_PTXAS)) {
        return answer(PTXAS_LOG, sizeof PTXAS_LOG, room, value, size_ret);
    }
    if (name == CL_PROGRAM_BUILD_STATUS && noted(program, FAILED_IN_PTXAS)) {
        return answer(&failed, sizeof failed, room, value, size_ret);
    }
    return NEXT(clGetProgramBuildInfo)(program, device, name, room, value, size_ret);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    if (!noted(program, FAILED_IN_PTXAS)) {
        return NEXT(clCreateKernel)(program, name, status);
    }
    if (status) {
        *status = CL_INVALID_PROGRAM_EXECUTABLE;
    }
    return NULL;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count) {
    return noted(program, FAILED_IN_PTXAS) ? CL_INVALID_PROGRAM_EXECUTABLE
                                           : NEXT(clCreateKernelsInProgram)(program, room, kernels, count);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void *value,
                          size_t *size_ret) {
    cl_program program;
    if (NEXT(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL) == CL_SUCCESS &&
        !noted(program, HAS_ARGUMENT_INFO)) {
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    }
    return NEXT(clGetKernelArgInfo)(kernel, index, name, room, value, size_ret);
}

static bool is_executable(cl_program program) {
    cl_device_id devices[MAX_DEVICES];
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    if (NEXT(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL) == CL_SUCCESS) {
        NEXT(clGetProgramBuildInfo)(program, devices[0], CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL);
    }
    return type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *devices, const char *options,
                         cl_uint count, const cl_program *inputs, void (*notify)(cl_program, void *), void *data,
                         cl_int *status) {
    for (cl_uint index = 0; inputs && index < count; index++) {
        if (inputs[index] && is_executable(inputs[index])) {
            crash("linking a program that was built");
        }
    }
    return NEXT(clLinkProgram)(context, device_count, devices, options, count, inputs, notify, data, status);
}
