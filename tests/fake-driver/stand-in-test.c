/* Checks from C that the stand-in GPU has its habits. From Java, Ochre's guards would hide them. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

enum { SECONDS_FOR_A_TEST = 120, PENDING = 1 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static cl_program source(const char *text) {
    return clCreateProgramWithSource(context, 1, &text, NULL, NULL);
}

static cl_int argument_info(cl_program program) {
    size_t size;
    return clGetKernelArgInfo(clCreateKernel(program, "k", NULL), 0, CL_KERNEL_ARG_NAME, 0, NULL, &size);
}

static void a_mapping_lives_from_its_map_to_its_unmap(void) {
    int number = 7;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof number, &number, NULL);
    cl_event gates[] = {clCreateUserEvent(context, NULL), clCreateUserEvent(context, NULL)};
    cl_event mapped;
    volatile int *view = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, sizeof number, 1,
                                            &gates[0], &mapped, NULL);
    REQUIRE(clEnqueueUnmapMemObject(queue, buffer, (void *)view, 1, &gates[1], NULL) == CL_SUCCESS);
    REQUIRE(*view == 0);
    clSetUserEventStatus(gates[0], CL_COMPLETE);
    clWaitForEvents(1, &mapped);
    REQUIRE(*view == 7);
    *view = 8;
    clSetUserEventStatus(gates[1], CL_COMPLETE);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof number, &number, 0, NULL, NULL);
    REQUIRE(number == 8);
}

static void a_late_access_faults(void) {
    cl_mem buffer = clCreateBuffer(context, 0, sizeof(int), NULL, NULL);
    volatile int *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof(int), 0, NULL, NULL, NULL);
    REQUIRE(view && clEnqueueUnmapMemObject(queue, buffer, (void *)view, 0, NULL, NULL) == CL_SUCCESS);
    clFinish(queue);
    *view = 1;
}

static void an_unknown_filter_aborts(void) {
    clCreateSamplerWithProperties(context, (cl_sampler_properties[]){CL_SAMPLER_FILTER_MODE, 7, 0}, NULL);
}

static void linking_a_built_program_aborts(void) {
    cl_program built = source("kernel void k(int a) {}");
    REQUIRE(clBuildProgram(built, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    clLinkProgram(context, 0, NULL, NULL, 1, &built, NULL, NULL, NULL);
}

static void an_oversized_buffer_fails_at_first_use(void) {
    cl_mem buffer = clCreateBuffer(context, 0, (size_t)1 << 50, NULL, NULL);
    REQUIRE(buffer);
    REQUIRE(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 1, 0, NULL, NULL) == CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

static void a_changed_migration_list_aborts(void) {
    static cl_mem list;
    list = clCreateBuffer(context, 0, 1, NULL, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    REQUIRE(clEnqueueMigrateMemObjects(queue, 1, &list, 0, 1, &gate, NULL) == CL_SUCCESS);
    list = NULL;
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
    pause();
}

static void migrating_a_parent_to_the_host_aborts(void) {
    cl_mem parent = clCreateBuffer(context, 0, 1, NULL, NULL);
    REQUIRE(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 1}, NULL));
    clEnqueueMigrateMemObjects(queue, 1, &parent, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL);
}

static void store_status(cl_event event, cl_int status, void *place) {
    *(atomic_int *)place = status;
}

static void a_failed_command_calls_back_with_0(void) {
    static atomic_int status = PENDING;
    cl_event gate = clCreateUserEvent(context, NULL), marker;
    clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker);
    clSetEventCallback(marker, CL_COMPLETE, store_status, &status);
    clSetUserEventStatus(gate, -1);
    while (status == PENDING) {
        usleep(1000);
    }
    REQUIRE(status == 0);
}

static void argument_info_breaks_a_kernel_without_parameters(void) {
    cl_program program = source("kernel void k(int a) {} kernel void none() {}");
    char log[256];
    REQUIRE(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
    REQUIRE(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) == CL_SUCCESS);
    REQUIRE(strstr(log, "ptxas"));
    REQUIRE(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    REQUIRE(argument_info(program) == CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

static void only_a_build_from_source_has_argument_info(void) {
    const char *option = "-cl-kernel-arg-info";
    cl_program built = source("kernel void k(int a) {}"), compiled = source("kernel void k(int a) {}");
    clBuildProgram(built, 0, NULL, option, NULL, NULL);
    REQUIRE(argument_info(built) == CL_SUCCESS);

    clCompileProgram(compiled, 0, NULL, option, 0, NULL, NULL, NULL, NULL);
    cl_program linked = clLinkProgram(context, 0, NULL, NULL, 1, &compiled, NULL, NULL, NULL);
    REQUIRE(argument_info(linked) == CL_KERNEL_ARG_INFO_NOT_AVAILABLE);

    size_t size;
    clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    const unsigned char *binary = malloc(size);
    clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    cl_program loaded = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    clBuildProgram(loaded, 0, NULL, option, NULL, NULL);
    REQUIRE(argument_info(loaded) == CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

/* Runs a test in a process of its own, which must end by the given signal or, for 0, well. */
static int fails(const char *name, void (*test)(void), int expected_signal) {
    if (fork() == 0) {
        alarm(SECONDS_FOR_A_TEST);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        if (expected_signal && !freopen("/dev/null", "w", stderr)) {
            exit(1);
        }
        cl_platform_id platform;
        REQUIRE(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
        REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS);
        context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
        test();
        _exit(0);
    }
    int status;
    wait(&status);
    int failed = expected_signal ? !WIFSIGNALED(status) || WTERMSIG(status) != expected_signal : status != 0;
    if (failed) {
        fprintf(stderr, "The stand-in GPU lacks a habit: %s (wait status %d)\n", name, status);
    }
    return failed;
}

#define FAILS(test, expected_signal) fails(#test, test, expected_signal)

int main(void) {
    return FAILS(a_mapping_lives_from_its_map_to_its_unmap, 0) | FAILS(a_late_access_faults, SIGSEGV) |
           FAILS(an_unknown_filter_aborts, SIGABRT) | FAILS(linking_a_built_program_aborts, SIGABRT) |
           FAILS(an_oversized_buffer_fails_at_first_use, 0) | FAILS(a_failed_command_calls_back_with_0, 0) |
           FAILS(a_changed_migration_list_aborts, SIGABRT) | FAILS(migrating_a_parent_to_the_host_aborts, SIGABRT) |
           FAILS(argument_info_breaks_a_kernel_without_parameters, 0) |
           FAILS(only_a_build_from_source_has_argument_info, 0);
}
