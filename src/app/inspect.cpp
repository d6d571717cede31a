#include "app/inspect.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "engine/against/sides.h"
#include "engine/inspection.h"
#include "model/chips.h"
#include "store/store.h"
#include "suite/document/accelerators.h"

namespace shakedown::app {
namespace {

Chip chip_to_inspect_for(const std::string& name) {
  if (auto chip = find_chip(name)) return *chip;
  const yaml::Node::Data written{
      .kind = yaml::Node::Kind::scalar, .place = {std::make_shared<const std::string>()}, .text = name};
  try {
    return suite::AcceleratorCatalogue().find(yaml::Node(std::make_shared<yaml::Node::Data>(written)), false).chip;
  } catch (const InputError&) {
    reject("--accelerator \"{}\" is no accelerator of the catalogue, and no chip{}", name, suggest(name, chip_names()));
  }
}

Inspection inspect_path(const fs::path& path, const std::string& label, const Chip& chip,
                        const std::vector<std::string>& modules) {
  std::vector<std::string> warnings;
  Inspection inspection{.chip = chip};
  if (fs::exists(path))
    inspection = engine::inspect(evidence::programs::find_program_files(path, warnings), chip, modules);
  inspection.label = label;
  if (!fs::exists(path) || fs::exists(path / engine::kProgramsRemoved)) {
    warnings.push_back(fmt::format("`gc` has removed files of {}", label));
  } else if (inspection.is_empty() && warnings.empty() && inspection.damage.empty()) {
    warnings.push_back(modules.empty() ? fmt::format("{} holds no program or profile; XLA writes its programs with "
                                                     "XLA_FLAGS=\"--xla_dump_to=FOLDER --xla_dump_hlo_as_text\"",
                                                     label)
                                       : fmt::format("no program in {} has a name that --module selects", label));
  }
  std::ranges::move(warnings, std::back_inserter(inspection.warnings));
  return inspection;
}

}  // namespace

Inspection inspect_job(const JobRecord& job, const std::optional<Chip>& chip, const std::vector<std::string>& modules) {
  const auto& hardware = job.spec.where.hardware;
  return inspect_path(job.folder, fmt::format("job {}: {}", job.id, job.spec.name),
                      chip.value_or(hardware ? hardware->chip : Chip()), modules);
}

Inspection inspect(const InspectRequest& request, const Caller& caller) {
  const auto chip = request.accelerator ? std::optional(chip_to_inspect_for(*request.accelerator)) : std::nullopt;
  // A path that exists is a path, even if it is a number.
  if (fs::exists(request.subject))
    return inspect_path(request.subject, request.subject, chip.value_or(Chip()), request.modules);
  const auto id = parse_int(request.subject);
  if (!id) throw_errno("read", request.subject, ENOENT);
  return inspect_job(store::Store::open_existing(caller.home())->load_job(*id), chip, request.modules);
}

}  // namespace shakedown::app
