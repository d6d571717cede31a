// With the flag that precompiled.cmake gives it, this file's object holds every inline function of tests.h.
#include "tests.h"
