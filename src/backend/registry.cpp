#include "backend/registry.h"

#include <map>

#include "base/error.h"

namespace shakedown::backend {

std::unique_ptr<Backend> make_backend(const TargetSpec& target, const Context& context) {
  using Maker = std::unique_ptr<Backend> (*)(const TargetSpec&, const Context&);
  const std::map<std::string, Maker> makers = {
      {"gcp", make_gcp}, {"kubernetes", make_kubernetes}, {"local", make_local}, {"slurm", make_slurm},
      {"ssh", make_ssh},
  };
  const auto found = makers.find(target.backend);
  if (found == makers.end()) reject("target \"{}\": this release has no back end \"{}\"", target.name, target.backend);
  return found->second(target, context);
}

}  // namespace shakedown::backend
