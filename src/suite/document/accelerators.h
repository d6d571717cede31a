// The accelerators of data/accelerators/ and those that a suite adds.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/yaml.h"
#include "model/accelerator.h"

namespace shakedown::suite {

// One machine, or one generation of TPUs.
struct AcceleratorEntry {
  Accelerator common;
  std::vector<std::string> aliases;
  int cores_per_chip = 1;
  std::vector<std::string> topologies;
  int cubes = 0;       // slices also come in up to this many cubes of 4x4x4
  int largest_vm = 0;  // outside Kubernetes, a slice of up to this many chips is one host
};

// Safe from any thread.
class AcceleratorCatalogue {
 public:
  // An entry with the name of an earlier one, built in or not, changes only the keys that it has.
  void add(const yaml::Node& list);
  // Rejects an unknown name, with the nearest.
  Accelerator find(const yaml::Node& name, bool on_kubernetes);

 private:
  void load();
  void add_entries(const yaml::Node& list);

  std::once_flag loaded_;
  std::map<std::string, std::pair<yaml::Node, AcceleratorEntry>> entries_;
};

}  // namespace shakedown::suite
