// `launcher: mpi`, with no ssh between the hosts. Each host runs this program in one of the roles below as its
// workload. The others connect to the first host, which runs mpirun; mpirun's remote-shell agent hands each of them the
// command for Open MPI's daemon; and each rank sets its variables, runs the script, and is counted if that ends well.
#pragma once

#include <string>
#include <vector>

#include "protocol/attempt.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

// Names the attempt's folder for the roles, which find their host and coordinator in the usual variables.
inline constexpr const char* kMpiFolderVariable = "SHAKEDOWN_MPI_FOLDER";
inline constexpr const char* kMpiHostVariable = "SHAKEDOWN_MPI_HOST";  // its number in the whole job

// `arguments` are those after "mpi": "host", "agent ADDRESS COMMAND..." or "rank". Returns the exit status.
int run_mpi_role(const std::vector<std::string>& arguments);

}  // namespace shakedown::runner
