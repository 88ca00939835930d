/* What the platform and its device say they are. The version stays PoCL's, because PoCL's defects stay too. */
#include "stand-in.h"

#define ANSWER(constant) answer(&(constant), sizeof(constant), room, value, size_ret)

static const char VENDOR[] = "NVIDIA Corporation";

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *value, size_t *size_ret) {
    cl_int status = NEXT(clGetPlatformInfo)(platform, name, 0, NULL, &(size_t){0});
    if (status != CL_SUCCESS) {
        return status;
    }
    switch (name) {
    case CL_PLATFORM_NAME:
        return ANSWER("NVIDIA CUDA");
    case CL_PLATFORM_VENDOR:
        return ANSWER(VENDOR);
    default:
        return NEXT(clGetPlatformInfo)(platform, name, room, value, size_ret);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size_ret) {
    const cl_device_type type = CL_DEVICE_TYPE_GPU;
    const cl_bool is_unified = CL_FALSE;
    const cl_device_svm_capabilities svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    cl_int status = NEXT(clGetDeviceInfo)(device, name, 0, NULL, &(size_t){0});
    if (status != CL_SUCCESS) {
        return status;
    }
    switch (name) {
    case CL_DEVICE_NAME:
        return ANSWER("Stand-in GPU");
    case CL_DEVICE_VENDOR:
        return ANSWER(VENDOR);
    case CL_DEVICE_TYPE:
        return ANSWER(type);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(is_unified);
    case CL_DEVICE_SVM_CAPABILITIES:
        return ANSWER(svm);
    default:
        return NEXT(clGetDeviceInfo)(device, name, room, value, size_ret);
    }
}

static cl_device_type with_cpu_and_gpu_swapped(cl_device_type type) {
    const cl_device_type both = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;
    return (type & both) == both || (type & both) == 0 ? type : type ^ both;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count) {
    return NEXT(clGetDeviceIDs)(platform, with_cpu_and_gpu_swapped(type), room, devices, count);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   void (*notify)(const char *, const void *, size_t, void *), void *data,
                                   cl_int *status) {
    return NEXT(clCreateContextFromType)(properties, with_cpu_and_gpu_swapped(type), notify, data, status);
}

static void require_known_filter(cl_ulong mode) {
    if (mode != CL_FILTER_NEAREST && mode != CL_FILTER_LINEAR) {
        crash("a sampler with an unknown filter mode");
    }
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int *status) {
    require_known_filter(filter);
    return NEXT(clCreateSampler)(context, normalized, addressing, filter, status);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *properties, cl_int *status) {
    for (const cl_sampler_properties *pair = properties; pair && pair[0]; pair += 2) {
        if (pair[0] == CL_SAMPLER_FILTER_MODE) {
            require_known_filter(pair[1]);
        }
    }
    return NEXT(clCreateSamplerWithProperties)(context, properties, status);
}
