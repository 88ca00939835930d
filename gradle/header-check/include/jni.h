/* Stands in for the JDK's jni.h, where every reference type is one C type, so that an int[] would pass for a long[].
 * Here each is its own, and the check needs no C++ compiler. */
#ifndef STRICT_JNI_H
#define STRICT_JNI_H

#define JNIEXPORT
#define JNICALL

typedef unsigned char jboolean;
typedef signed char jbyte;
typedef unsigned short jchar;
typedef short jshort;
typedef int jint;
typedef long long jlong;
typedef float jfloat;
typedef double jdouble;
typedef struct JNIEnv JNIEnv;

#define REFERENCE(name) typedef struct name *name
REFERENCE(jobject);
REFERENCE(jclass);
REFERENCE(jstring);
REFERENCE(jthrowable);
REFERENCE(jobjectArray);
REFERENCE(jbooleanArray);
REFERENCE(jbyteArray);
REFERENCE(jcharArray);
REFERENCE(jshortArray);
REFERENCE(jintArray);
REFERENCE(jlongArray);
REFERENCE(jfloatArray);
REFERENCE(jdoubleArray);

#endif
