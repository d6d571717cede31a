// What a back end can do. Each declares its own, in model/targets/, and other code asks these and never for its name.
#pragma once

namespace shakedown {

// What lies between a job and the launcher's own files and logins.
enum class Isolation {
  unknown,       // until a back end says; a stranger's code does not run there
  none,          // it is the launcher's machine
  same_account,  // other machines, as the launcher's user
  apart,
};

struct Capabilities {
  Isolation isolation = Isolation::unknown;
  bool runs_here = false;           // on this machine's cores, and with its system's libraries
  bool sees_the_home = false;       // so stacks are installed from here, and every job has a shared folder
  bool inherits_variables = false;  // jobs start with the launcher's
  bool evicts = false;              // a host can be evicted, and its machine drained
  bool rents_machines = false;      // so the accelerator tells their platform, and this machine's says nothing of it
  bool runs_pathways = false;
};

}  // namespace shakedown
