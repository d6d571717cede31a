// Takes a log file through a scanner, whatever it is wrapped in.
#pragma once

#include <string>
#include <vector>

#include "evidence/log/discovery.h"
#include "evidence/log/input.h"
#include "evidence/log/scanner.h"

namespace shakedown::evidence {

// Feeds the whole file and finishes the scanner. The entries of a Cloud Logging export or of Docker's JSON log are
// unwrapped and put in the order of their timestamps, with the pod as the prefix's machine. Gives false, having fed
// nothing, for a binary file that the user did not name.
Read<bool> read_log(const FoundFile& file, Input& input, LineScanner& scanner);

// For an input that has a problem(). A file that is named as no evidence would be, such as an archive, hides no check.
Doubt doubt_of_input(const FoundFile& file, const Input& input);

}  // namespace shakedown::evidence
