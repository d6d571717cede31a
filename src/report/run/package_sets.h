// The packages that a run's jobs had, for the HTML report: each distinct set once.
#pragma once

#include <string>
#include <vector>

#include "model/records.h"

namespace shakedown::report {

class PackageSets {
 public:
  // Returns a link to the job's set. The job must outlive this.
  std::string add(const JobRecord& job);
  // The packages that differ between the sets, then each set.
  std::string render() const;

 private:
  struct PackageSet {
    const Packages* packages;
    std::string stack;
    std::string title;
  };

  std::string differences() const;

  std::vector<PackageSet> sets_;
};

}  // namespace shakedown::report
