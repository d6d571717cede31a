// With the flag that precompiled.cmake gives it, this file's object also holds every inline function of common.h.
#include "common.h"

SHAKEDOWN_LARGE_JSON_MEMBERS(template)
