#include "lib/six.h"
#include <seven.h>

kernel void answer(global int* out) { *out = SIX * SEVEN; }
