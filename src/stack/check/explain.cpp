// Puts a library's fault into words.

#include "base/text.h"
#include "model/stack/version.h"
#include "stack/check/faults.h"

namespace shakedown::stack {
namespace {

std::string shortened(const std::string& demangled) {
  const std::string tight = replace_all(demangled, " >", ">");
  return replace_all(tight, "basic_string<char, std::char_traits<char>, std::allocator<char>>", "string");
}

// The newest of a series such as GLIBCXX_3.4.N.
std::string newest_version_like(std::string_view wanted, const Library& library) {
  const size_t length = wanted.rfind('_') + 1;
  std::string_view newest;
  std::optional<Version> newest_number;
  for (const std::string_view version : library.elf->dynamic().versions) {
    if (!version.starts_with(wanted.substr(0, length))) continue;
    if (const auto number = Version::parse(version.substr(length)); number > newest_number) {
      newest = version;
      newest_number = number;
    }
  }
  return std::string(newest);
}

class FaultWriter {
 public:
  FaultWriter(const Fault& fault, const InstalledPackage& package, const Linkage& linkage, const CheckContext& context)
      : fault_(fault), package_(package), linkage_(linkage), context_(context) {}

  StackFinding write() {
    finding_.package = package_.name;
    finding_.file = fault_.library->path;
    if (!fault_.symbols.empty()) finding_.symbol = fault_.symbols.front().name;
    switch (fault_.kind) {
      case Fault::Kind::damaged:
        state("damaged-library", Cause::build_failure, fault_.library->damage);
        say("Install {} again.", package_.name);
        break;
      case Fault::Kind::wrong_machine:
        state("wrong-architecture", Cause::abi_mismatch, "is " + for_other_machine(*fault_.library));
        break;
      case Fault::Kind::wrong_python:
        state("wrong-python", Cause::abi_mismatch,
              fmt::format("is built for Python {}, but this is Python {}", linkage_.other_python(*fault_.library),
                          context_.inventory.python.version));
        say("Install {} again with this Python.", package_.name);
        break;
      case Fault::Kind::missing_library:
        write_missing_library();
        break;
      case Fault::Kind::missing_version:
        write_missing_version();
        break;
      case Fault::Kind::missing_symbol:
        write_missing_symbol();
        break;
    }
    return std::move(finding_);
  }

 private:
  std::string whose(const Library& library) const {
    const InstalledPackage* owner = linkage_.owner(library);
    return owner == nullptr ? library.path : fmt::format("{} of {}", library.name(), owner->label());
  }

  std::string the_installed(const Library& library) const {
    const InstalledPackage* owner = linkage_.owner(library);
    return owner == nullptr || owner == &package_ ? std::string(library.name()) : "the installed " + owner->label();
  }

  std::string for_other_machine(const Library& library) const {
    return fmt::format("built for {}, but this Python runs on {}", library.elf->machine(), context_.loader.machine());
  }

  void state(const char* rule, Cause cause, const std::string& predicate) {
    finding_.rule = rule;
    finding_.cause = cause;
    const std::string user =
        linkage_.owner(*fault_.library) == nullptr ? ", which " + package_.label() + " loads," : "";
    finding_.summary = fmt::format("{}{} {}.", whose(*fault_.library), user, predicate);
  }

  template <typename... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    finding_.details.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void write_missing_library() {
    const Library* other = fault_.other;
    if (other != nullptr && !linkage_.is_usable(*other)) {
      state("wrong-architecture", Cause::abi_mismatch,
            fmt::format("needs {}, which is {}", other->path, for_other_machine(*other)));
      return;
    }
    state("missing-library", Cause::missing_module,
          fmt::format("needs {}, which the loader does not find", fault_.wanted));
    if (other == nullptr && fault_.may_be_fine) {
      say("It is fine if the job's hosts have that library.");
    } else if (other == nullptr) {
      say("Install what provides it, or add its folder to LD_LIBRARY_PATH.");
    } else if (fault_.may_be_fine) {
      say("It loads only if {} is loaded first, and {} does not require that package.", whose(*other), package_.name);
    } else {
      say("There is {}, but no RPATH or RUNPATH that applies leads there, and nothing loads it first.", other->path);
    }
  }

  void write_missing_version() {
    const HostLibraries* host = context_.rules.host_library(fault_.other->name());
    state("symbol-version", host != nullptr && host->is_driver ? Cause::driver_mismatch : Cause::abi_mismatch,
          fmt::format("needs the symbol version {}, which {} lacks", fault_.wanted, whose(*fault_.other)));
    const std::string newest = newest_version_like(fault_.wanted, *fault_.other);
    if (!newest.empty()) say("The newest that it has is {}.", newest);
    say("Use another {}, or a build of {} that is made for this one.", fault_.other->name(), package_.name);
  }

  void write_difference(const NearMatch& match) {
    using Difference = NearMatch::Difference;
    const std::string theirs = the_installed(*match.library);
    const auto release = [](const std::string& tag) { return tag.empty() ? "with no release tag" : tag; };
    const auto abi = [](const std::string& flag) {
      return fmt::format("the {} string ABI (_GLIBCXX_USE_CXX11_ABI={})", flag == "1" ? "C++11" : "pre-C++11", flag);
    };
    if (match.difference == Difference::release) {
      say("It was built against {} {}; {} has {}.", match.project, release(match.wanted), theirs,
          match.found.empty() ? "it " + release("") : match.found);
    } else if (match.difference == Difference::string_abi) {
      say("It was built with {}; {} has {}.", abi(match.wanted), theirs, abi(match.found));
    } else if (match.difference == Difference::standard_library) {
      say("It was built with {}; {} was built with {}.", match.wanted, theirs, match.found);
    } else if (match.difference == Difference::symbol_version) {
      say("It wants the symbol version {}; {} has another.", match.wanted, theirs);
    } else if (match.difference == Difference::linkage) {
      say("One of the two is declared extern \"C\" and the other is not.");
    } else if (match.difference == Difference::signature) {
      say("Their signatures differ.");
    }
  }

  // The one that it was probably built against: that of the nearest match, or else the first that it links to.
  const InstalledPackage* counterpart() const {
    Libraries candidates = linkage_.closures_with(*fault_.library).front()->scope;
    if (!fault_.matches.empty()) candidates = {fault_.matches.front().library};
    for (const Library* library : candidates) {
      const InstalledPackage* owner = linkage_.owner(*library);
      if (owner != nullptr && owner != &package_) return owner;
    }
    return nullptr;
  }

  void write_missing_symbol() {
    const size_t more = fault_.symbols.size() - 1;
    state("missing-symbol", Cause::abi_mismatch,
          fmt::format("needs {}{}, which nothing that it loads defines", shortened(demangle(finding_.symbol)),
                      more == 0 ? "" : " and " + count_of(more, "other symbol")));
    if (fault_.other != nullptr) {
      say("It loads only if {} is loaded first with RTLD_GLOBAL.", whose(*fault_.other));
      return;
    }
    if (fault_.explains_first && !fault_.matches.front().symbol.empty()) {
      say("The nearest match is {}, in {}.", shortened(fault_.matches.front().symbol),
          whose(*fault_.matches.front().library));
    }
    for (const NearMatch& match : fault_.matches) write_difference(match);
    if (const InstalledPackage* other = counterpart()) {
      say("Install a {} that was built for {}, or the {} that it was built for.", package_.name, other->label(),
          other->name);
    } else {
      say("Install {} again, or build it for this stack.", package_.name);
    }
  }

  const Fault& fault_;
  const InstalledPackage& package_;
  const Linkage& linkage_;
  const CheckContext& context_;
  StackFinding finding_;
};

}  // namespace

StackFinding explain_fault(const Fault& fault, const InstalledPackage& package, const Linkage& linkage,
                           const CheckContext& context) {
  return FaultWriter(fault, package, linkage, context).write();
}

}  // namespace shakedown::stack
