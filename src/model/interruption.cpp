#include "model/interruption.h"

#include "model/stored.h"

namespace shakedown {

SHAKEDOWN_STORED(Interrupt, role, host, at_step, at_log, after, way, signal, grace, process)
SHAKEDOWN_STORED(Interruption, number, attempt, host, how, at, step, lines, landed, note, restored_step, resumed_step)

}  // namespace shakedown
