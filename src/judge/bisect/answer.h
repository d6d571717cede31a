// FORWARD (reports): the whole file
#pragma once

#include "judge/bisect/search.h"
