/*
 * An OpenCL library that forwards every call to the system's, and fails the ones that a test asks it to. It also counts
 * the references that its caller holds. dev.ochre.testing.FakeDriver is its Java side. With STAND_IN it is the base of
 * the stand-in GPU; see stand-in/stand-in.h.
 *
 * Every OpenCL parameter is an integer or a pointer, and the 64-bit Linux calling conventions give each one a word, with
 * the caller cleaning up. So one signature of 16 words forwards them all, and no OpenCL header is needed.
 */
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef intptr_t word;
#define PARAMETERS \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n, \
        word o, word p
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p
#define NO_STATUS (-1)

typedef word (*entry)(PARAMETERS);
typedef void (*context_callback)(const char *, const void *, size_t, void *);

enum effect { NONE, ACQUIRES, RELEASES, UNMAPS, FILLS_LIST, FREES_LIST };

struct function {
    const char *name;
    int errcode;
    int event;
    enum effect effect;
    _Atomic entry real;
};

/* Per thread, so that the library's own threads cannot use up a test's countdown. */
static _Thread_local struct {
    char function[64]; /* Empty: any that does not give something back. */
    int countdown;
    int status;
    const char *failed;
} plan;

static struct {
    uint32_t name;
    size_t size;
    jbyte answer[4096];
} told;

static atomic_int lost_status;
static atomic_long references;
static _Atomic context_callback notify;
static void *_Atomic notify_data;

#ifdef STAND_IN
#define LOADER getenv("OCHRE_STAND_IN_LOADER")
int stand_in_refusal(const char *function, const word *arguments);
void stand_in_created(const void *object);
#else
#define LOADER "libOpenCL.so.1"
#define stand_in_refusal(function, arguments) 0
#define stand_in_created(object) (void)0
#endif

static void *system_function(const char *name) {
    void *library = LOADER ? dlopen(LOADER, RTLD_NOW) : NULL;
    return library ? dlsym(library, name) : NULL;
}

static int injected_status(const struct function *function) {
    bool gives_back = function->effect == RELEASES || function->effect == UNMAPS;
    /* A lost device still tells how its commands ended. */
    if (lost_status && function->effect != RELEASES && strcmp(function->name, "clGetEventInfo") != 0) {
        return lost_status;
    }
    bool chosen = plan.function[0] ? strcmp(plan.function, function->name) == 0 : !gives_back;
    if (chosen && plan.countdown > 0 && --plan.countdown == 0) {
        plan.failed = function->name;
        return plan.status;
    }
    return 0;
}

static void count_references(const struct function *function, const word *arguments) {
    if (function->event && arguments[function->event - 1]) {
        references++;
    }
    switch (function->effect) {
    case ACQUIRES:
        references++;
        break;
    case RELEASES:
    case UNMAPS:
        references--;
        break;
    case FILLS_LIST:
        if (arguments[2]) {
            references += arguments[3] ? *(uint32_t *)arguments[3] : (uint32_t)arguments[1];
        }
        break;
    case FREES_LIST:
        if (!arguments[3]) {
            references -= (uint32_t)arguments[1];
        }
        break;
    case NONE:
        break;
    }
}

static void report_new_objects(const struct function *function, const word *arguments, word result) {
    if (function->event && arguments[function->event - 1]) {
        stand_in_created(*(void **)arguments[function->event - 1]);
    }
    if (function->errcode) {
        stand_in_created((void *)result);
    }
    if (function->effect == FILLS_LIST && arguments[2]) {
        uint32_t count = arguments[3] ? *(uint32_t *)arguments[3] : (uint32_t)arguments[1];
        for (uint32_t index = 0; index < count; index++) {
            stand_in_created(((void **)arguments[2])[index]);
        }
    }
}

/* Gives the answer that a test has set for a query of a platform or a device, if this is that query. */
static bool answer_as_told(const struct function *function, word name, word room, void *value, size_t *size) {
    bool is_query = strcmp(function->name, "clGetPlatformInfo") == 0 || strcmp(function->name, "clGetDeviceInfo") == 0;
    if (!is_query || !told.size || (uint32_t)name != told.name || (value && (size_t)room < told.size)) {
        return false;
    }
    if (value) {
        memcpy(value, told.answer, told.size);
    }
    if (size) {
        *size = told.size;
    }
    return true;
}

static word forward(struct function *function, PARAMETERS) {
    const word arguments[] = {ARGUMENTS};
    if (!function->real) {
        function->real = (entry)system_function(function->name);
    }
    int status = function->real ? injected_status(function) : -59; /* CL_INVALID_OPERATION */
    if (!status) {
        status = stand_in_refusal(function->name, arguments);
    }
    if (status) {
        if (function->errcode > 0 && arguments[function->errcode - 1]) {
            *(int32_t *)arguments[function->errcode - 1] = status;
        }
        return function->errcode ? 0 : status;
    }
    if (answer_as_told(function, b, c, (void *)d, (size_t *)e)) {
        return 0;
    }
    if (strcmp(function->name, "clCreateContext") == 0 && d) {
        notify = (context_callback)d;
        notify_data = (void *)e;
    }
    word result = function->real(ARGUMENTS);
    bool returns_nothing = strcmp(function->name, "clSVMFree") == 0;
    if (returns_nothing || (function->errcode ? result != 0 : (int32_t)result == 0)) {
        count_references(function, arguments);
        report_new_objects(function, arguments, result);
    }
    return result;
}

/* The exported name is weak, so that the stand-in can replace it. */
#define EXPORTED(name, errcode, event, effect) \
    static struct function name##_state = {#name, errcode, event, effect, NULL}; \
    word forwarded_##name(PARAMETERS) { return forward(&name##_state, ARGUMENTS); } \
    word name(PARAMETERS) __attribute__((weak, alias("forwarded_" #name)));
#define EXTENSION(name, errcode, event, effect) \
    static struct function name##_state = {#name, errcode, event, effect, NULL}; \
    static word name(PARAMETERS) { return forward(&name##_state, ARGUMENTS); }
#include "functions.def"
#undef EXPORTED
#undef EXTENSION

void *clGetExtensionFunctionAddressForPlatform(void *platform, const char *wanted) {
    void *(*look_up)(void *, const char *) = system_function("clGetExtensionFunctionAddressForPlatform");
    void *address = look_up(platform, wanted);
#define EXPORTED(name, errcode, event, effect)
#define EXTENSION(name, errcode, event, effect) \
    if (address && strcmp(wanted, #name) == 0) { \
        name##_state.real = (entry)address; \
        return name; \
    }
#include "functions.def"
    return address;
}

void *clGetExtensionFunctionAddress(const char *wanted) {
    void *(*look_up)(const char *) = system_function("clGetExtensionFunctionAddress");
    return look_up(wanted);
}

#define JAVA(method) Java_dev_ochre_testing_FakeDriver_##method

JNIEXPORT void JNICALL JAVA(fail)(JNIEnv *env, jclass class, jstring function, jint nth, jint status) {
    const char *name = (*env)->GetStringUTFChars(env, function, NULL);
    snprintf(plan.function, sizeof plan.function, "%s", name);
    (*env)->ReleaseStringUTFChars(env, function, name);
    plan.countdown = nth;
    plan.status = status;
    if (nth > 0) {
        plan.failed = NULL;
    }
}

JNIEXPORT void JNICALL JAVA(pretend)(JNIEnv *env, jclass class, jint name, jbyteArray answer) {
    size_t size = (*env)->GetArrayLength(env, answer);
    told.name = name;
    told.size = size < sizeof told.answer ? size : sizeof told.answer;
    (*env)->GetByteArrayRegion(env, answer, 0, told.size, told.answer);
}

JNIEXPORT void JNICALL JAVA(loseDevice)(JNIEnv *env, jclass class, jint status) {
    lost_status = status;
}

JNIEXPORT jstring JNICALL JAVA(heal)(JNIEnv *env, jclass class) {
    const char *failed = plan.failed;
    memset(&plan, 0, sizeof plan);
    lost_status = 0;
    return failed ? (*env)->NewStringUTF(env, failed) : NULL;
}

JNIEXPORT jlong JNICALL JAVA(references)(JNIEnv *env, jclass class) {
    return references;
}

static void *deliver(void *message) {
    notify(message, "private", 7, notify_data);
    return NULL;
}

JNIEXPORT void JNICALL JAVA(notifyContext)(JNIEnv *env, jclass class, jstring message) {
    const char *text = (*env)->GetStringUTFChars(env, message, NULL);
    pthread_t thread;
    if (notify && pthread_create(&thread, NULL, deliver, (void *)text) == 0) {
        pthread_join(thread, NULL);
    }
    (*env)->ReleaseStringUTFChars(env, message, text);
}
