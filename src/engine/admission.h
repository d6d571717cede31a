// Which jobs of a new run enter the history, and why the others do not.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/requests.h"
#include "suite/checkout.h"
#include "suite/plan.h"

namespace shakedown::engine {

class Admission {
 public:
  Admission(const suite::Plan& plan, const NewRun& request, const suite::Checkout& checkout);

  // Sets the purpose of the plan's job with this index, and a note if that is not plain. Needs come first.
  void decide(size_t index, JobRecord& job);
  // What a schedule runs every night is the usual, whatever it is given.
  bool is_scheduled() const { return scheduled_; }

 private:
  bool is_changed_by_vars(size_t index) const;

  const suite::Plan& plan_;
  Purpose purpose_;
  bool scheduled_;
  std::string note_;
  std::optional<suite::Plan> usual_;
  std::map<std::string, size_t> usual_jobs_;
  std::vector<bool> experiments_;  // empty if there can be none
};

}  // namespace shakedown::engine
