#include "../lib/./seven.h"
#define SIX (SEVEN - 1)
