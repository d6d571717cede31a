// Decides which of the libraries' faults are definite: those of libraries that their package cannot do without.
#include <algorithm>
#include <cctype>

#include "stack/check/faults.h"

namespace shakedown::stack {
namespace {

enum class Gravity { none, doubtful, definite };

Gravity definite_if(bool condition) { return condition ? Gravity::definite : Gravity::doubtful; }

// How a package depends on a library that it opens directly.
struct Reliance : Usage {
  bool module = false;
  bool others_load = false;    // so this one may be an optional part
  bool variant_loads = false;  // one that is named alike but for its numbers, such as that for another CUDA

  bool essential() const { return !guarded && (module || named); }
};

std::string without_digits(std::string_view name) {
  std::string rest(name);
  std::erase_if(rest, [](unsigned char c) { return std::isdigit(c) != 0; });
  return rest;
}

struct Weighed {
  const Fault* fault;
  const InstalledPackage* package = nullptr;
  Gravity gravity = Gravity::none;
  size_t import_order = SIZE_MAX;
};

class FaultWeigher {
 public:
  FaultWeigher(Linkage& linkage, const std::vector<Fault>& faults) : linkage_(linkage) {
    for (const Fault& fault : faults) {
      for (const Closure* closure : linkage.closures_with(*fault.library)) faults_met_[closure].push_back(&fault);
    }
  }

  // By the gravest of the ways in which the library gets loaded.
  Weighed weigh(const Fault& fault) {
    const InstalledPackage* owner = linkage_.owner(*fault.library);
    Libraries entries;
    if (owner != nullptr) entries.push_back(fault.library);
    for (const Closure* closure : linkage_.closures_with(*fault.library)) entries.push_back(closure->scope.front());
    Weighed weighed{&fault, owner};
    for (const Library* entry : entries) {
      const Reliance reliance = reliance_on(*entry, fault);
      const Gravity gravity = gravity_of(fault, reliance);
      if (gravity > weighed.gravity && owner == nullptr) weighed.package = linkage_.owner(*entry);
      weighed.gravity = std::max(weighed.gravity, gravity);
      weighed.import_order = std::min(weighed.import_order, reliance.import_order.value_or(SIZE_MAX));
      if (weighed.gravity == Gravity::definite && reliance.import_order) break;
    }
    return weighed;
  }

 private:
  // A part that is broken for another reason still shows that the package can do without a missing library.
  bool is_spared(const Closure& closure, const Fault& fault) {
    return std::ranges::none_of(faults_met_[&closure], [&](const Fault* met) {
      return (!met->may_be_fine || fault.may_be_fine) &&
             (fault.kind != Fault::Kind::missing_library || met->kind == fault.kind);
    });
  }

  Reliance reliance_on(const Library& entry, const Fault& fault) {
    const InstalledPackage* package = linkage_.owner(entry);
    const auto [usage, is_new] = usages_.try_emplace(&entry);
    if (is_new) usage->second = linkage_.source(*package).usage_of(entry.path);
    Reliance reliance{usage->second, linkage_.is_module(entry)};
    for (const Closure& closure : linkage_.closures()) {
      const Library& other = *closure.scope.front();
      if (linkage_.owner(other) != package || !is_spared(closure, fault)) continue;
      reliance.others_load = reliance.others_load || !reliance.module || linkage_.is_module(other);
      reliance.variant_loads = reliance.variant_loads || without_digits(other.name()) == without_digits(entry.name());
    }
    return reliance;
  }

  // The same module, for this Python and this machine.
  bool has_usable_twin(const Library& library) const {
    return std::ranges::any_of(linkage_.installed(), [&](const Library* other) {
      return linkage_.is_usable(*other) && folder_of(other->path) == folder_of(library.path) &&
             library_stem(other->path) == library_stem(library.path);
    });
  }

  bool was_bundled(const Fault& fault) const {
    const InstalledPackage* package = linkage_.owner(*fault.library);
    return package != nullptr && std::ranges::any_of(package->record, [&](const RecordedFile& file) {
             return file_name_of(file.path) == fault.wanted;
           });
  }

  Gravity gravity_of(const Fault& fault, const Reliance& reliance) const {
    const bool foreign = fault.kind == Fault::Kind::wrong_machine || fault.kind == Fault::Kind::wrong_python;
    if (foreign && has_usable_twin(*fault.library)) return Gravity::none;
    const bool absent = fault.kind == Fault::Kind::missing_library && fault.other == nullptr;
    if (absent && was_bundled(fault) && (reliance.module || reliance.named)) return Gravity::definite;
    if (fault.may_be_fine) {
      const bool needed = reliance.import_order || (reliance.essential() && !reliance.others_load);
      return (absent || fault.up_to_host) && !needed ? Gravity::none : Gravity::doubtful;
    }
    if (reliance.import_order) return Gravity::definite;
    // Debuggers and profilers bring helpers for every machine.
    if (foreign && reliance.others_load && !reliance.module) return Gravity::none;
    if (reliance.variant_loads) return Gravity::doubtful;
    if (foreign) return definite_if(!reliance.guarded && (reliance.module || !reliance.others_load));
    if (fault.kind == Fault::Kind::missing_library) {
      return definite_if(reliance.essential() && (!reliance.others_load || fault.other != nullptr));
    }
    // A package that swallows a mismatch at import only fails later, and less clearly.
    if (fault.mismatch) return definite_if(reliance.module || reliance.named || !reliance.others_load);
    return definite_if(reliance.essential());
  }

  Linkage& linkage_;
  std::map<const Closure*, std::vector<const Fault*>> faults_met_;
  std::map<const Library*, Usage> usages_;
};

}  // namespace

void check_libraries(CheckContext& context) {
  Linkage linkage(context);
  context.result.libraries = linkage.installed().size();
  const std::vector<Fault> faults = find_faults(context, linkage);
  FaultWeigher weigher(linkage, faults);
  std::vector<Weighed> weighed;
  for (const Fault& fault : faults) {
    if (const Weighed one = weigher.weigh(fault); one.gravity != Gravity::none) weighed.push_back(one);
  }
  std::ranges::sort(weighed, {}, [](const Weighed& one) {
    return std::tuple(one.import_order == SIZE_MAX, std::string_view(one.package->name), one.import_order, one.fault);
  });
  for (const Weighed& one : weighed) {
    StackFinding finding = explain_fault(*one.fault, *one.package, linkage, context);
    if (one.gravity == Gravity::doubtful && !one.fault->may_be_fine) {
      finding.details.push_back(fmt::format("It may be an optional part of {}.", finding.package));
    }
    context.add(one.gravity == Gravity::definite, std::move(finding));
  }
}

}  // namespace shakedown::stack
