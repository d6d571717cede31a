#include "model/publication.h"

#include "model/stored.h"

namespace shakedown {

SHAKEDOWN_STORED(Publication, stack, tags, platforms, untested, required, others, state, reason, digest, moved)

}  // namespace shakedown
