// The runner is the protocol's other end, and uses its names as its own.
#pragma once

namespace shakedown::protocol {}

namespace shakedown::runner {
using namespace protocol;
}
