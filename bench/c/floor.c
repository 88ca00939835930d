/*
 * floor LIBRARY devices            lists the devices
 * floor LIBRARY startup            times loading OpenCL and the first clGetPlatformIDs
 * floor LIBRARY PLATFORM DEVICE    answers requests for samples, as Worker.java describes
 */
#define _POSIX_C_SOURCE 200809L
#include "floor.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_IDS = 64, MAX_THREADS = 64 };

struct opencl cl;

void fail(const char *what, long status) {
    fprintf(stderr, "floor: %s (%ld)\n", what, status);
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void open_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) fail(dlerror(), 0);
#define RESOLVE(name)                                                                                                  \
    if (!(cl.name = (__typeof__(name) *)dlsym(library, #name))) fail("the OpenCL library lacks " #name, 0);
    OPENCL_FUNCTIONS(RESOLVE)
}

static cl_uint platforms_into(cl_platform_id *platforms) {
    cl_uint count;
    CHECK(cl.clGetPlatformIDs(MAX_IDS, platforms, &count));
    return count < MAX_IDS ? count : MAX_IDS;
}

static cl_uint devices_into(cl_platform_id platform, cl_device_id *devices) {
    cl_uint count;
    if (cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_IDS, devices, &count) != CL_SUCCESS) return 0;
    return count < MAX_IDS ? count : MAX_IDS;
}

static void list_devices(void) {
    cl_platform_id platforms[MAX_IDS];
    cl_device_id devices[MAX_IDS];
    for (cl_uint p = 0, platform_count = platforms_into(platforms); p < platform_count; p++) {
        for (cl_uint d = 0, device_count = devices_into(platforms[p], devices); d < device_count; d++) {
            cl_device_type type;
            cl_bool images;
            cl_ulong largest;
            char name[1024], driver[1024];
            CHECK(cl.clGetDeviceInfo(devices[d], CL_DEVICE_TYPE, sizeof type, &type, NULL));
            CHECK(cl.clGetDeviceInfo(devices[d], CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, NULL));
            CHECK(cl.clGetDeviceInfo(devices[d], CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL));
            CHECK(cl.clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
            CHECK(cl.clGetDeviceInfo(devices[d], CL_DRIVER_VERSION, sizeof driver, driver, NULL));
            printf("= %u\t%u\t%s\t%u\t%llu\t%s\t%s\n", p, d, type & CL_DEVICE_TYPE_GPU ? "gpu" : "cpu", images,
                   (unsigned long long)largest, name, driver);
        }
    }
}

struct thread {
    pthread_t id;
    struct lane lane;
    const struct workload *workload;
    double operations_per_ns;
};

static atomic_int starting;
static atomic_bool done;

/* The same loop as JMH's: each thread times itself, and a flag ends the sample. */
static void *measure(void *argument) {
    struct thread *thread = argument;
    const struct lane lane = thread->lane;
    void (*run)(const struct lane *) = thread->workload->run;
    atomic_fetch_sub(&starting, 1);
    while (atomic_load(&starting) > 0) run(&lane);
    long calls = 0;
    double start = now();
    do {
        run(&lane);
        calls++;
    } while (!atomic_load_explicit(&done, memory_order_relaxed));
    thread->operations_per_ns = (double)calls * thread->workload->operations / (now() - start);
    return NULL;
}

static void sleep_micros(long micros) {
    nanosleep(&(struct timespec){micros / 1000000, micros % 1000000 * 1000}, NULL);
}

/* Nanoseconds per operation, of all threads together. */
static double sample(const char *name, int thread_count, long millis) {
    static struct thread threads[MAX_THREADS];
    const struct workload *workload = workloads;
    while (workload->name && strcmp(workload->name, name) != 0) workload++;
    if (!workload->name) fail("no such workload", 0);
    if (thread_count < 1 || thread_count > MAX_THREADS) fail("unsupported thread count", thread_count);

    for (int i = 0; i < thread_count; i++) {
        if (!threads[i].lane.queue) threads[i].lane = open_lane();
        threads[i].workload = workload;
    }
    atomic_store(&starting, thread_count);
    atomic_store(&done, 0);
    for (int i = 0; i < thread_count; i++) CHECK(pthread_create(&threads[i].id, NULL, measure, &threads[i]));
    while (atomic_load(&starting) > 0) sleep_micros(100);
    sleep_micros(millis * 1000);
    atomic_store(&done, 1);
    double operations_per_ns = 0;
    for (int i = 0; i < thread_count; i++) {
        CHECK(pthread_join(threads[i].id, NULL));
        operations_per_ns += threads[i].operations_per_ns;
    }
    return 1 / operations_per_ns;
}

static void serve(cl_uint platform, cl_uint device) {
    cl_platform_id platforms[MAX_IDS];
    cl_device_id devices[MAX_IDS];
    if (platform >= platforms_into(platforms)) fail("no such platform", platform);
    if (device >= devices_into(platforms[platform], devices)) fail("no such device", device);
    open_device(devices[device]);

    char name[64];
    size_t bytes;
    int thread_count;
    long millis;
    while (scanf("%63s %zu %d %ld", name, &bytes, &thread_count, &millis) == 4) {
        resize(bytes);
        printf("= %.4f\n", sample(name, thread_count, millis));
        fflush(stdout);
    }
}

int main(int count, char **arguments) {
    if (count < 3) fail("usage: floor LIBRARY (devices | startup | PLATFORM DEVICE)", count);
    double start = now();
    open_library(arguments[1]);
    if (count == 4) {
        serve(atoi(arguments[2]), atoi(arguments[3]));
    } else if (strcmp(arguments[2], "startup") == 0) {
        cl_uint platforms;
        CHECK(cl.clGetPlatformIDs(0, NULL, &platforms));
        printf("= %.0f\n", now() - start);
    } else {
        list_devices();
    }
    return 0;
}
