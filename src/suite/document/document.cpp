#include "suite/document/document.h"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {
namespace {

constexpr size_t kMostFiles = 1000;
constexpr size_t kMostBytesInAll = size_t{64} << 20;

// Stops just past the parser's limit, so that a huge file is refused at once.
std::string read_suite_file(const fs::path& path) {
  const Fd file = open_file(path, O_RDONLY);
  std::string bytes;
  std::vector<char> buffer(size_t{64} << 10);
  while (bytes.size() <= yaml::kMostBytes) {
    const size_t count = read_some(file.get(), buffer, path.native());
    if (count == 0) break;
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

fs::path find_suite_file(const fs::path& path) {
  std::error_code ignored;
  const bool folder = path.empty() || fs::is_directory(path, ignored);
  const fs::path file = folder ? (path / kSuiteFile).lexically_normal() : path;
  if (fs::status(file, ignored).type() != fs::file_type::not_found) return file;
  const fs::path other = fs::path(file).replace_extension(file.extension() == ".yml" ? ".yaml" : ".yml");
  if (fs::exists(other, ignored)) reject("there is no suite at {}; did you mean {}?", file.native(), other.native());
  reject("there is no suite at {}; give the path of one, or write one with `shakedown init`", file.native());
}

void finish_additions(Additions& additions, const SuiteValues& values) {
  Json items = Json::array();
  for (yaml::Node& list : additions.lists) {
    list = expand(list, values.lookup());
    for (const yaml::Node& item : list.items()) items.push_back(json_of(item));
  }
  if (!items.empty()) additions.json = dump_json(items);
}

void add_definitions(const Field& field, Definitions& definitions) {
  for (const yaml::Entry& entry : field.node.entries(field.what)) definitions.add(entry);
}

void add_list(const Field& field, Additions& additions) {
  if (!field.node.items(field.what).empty()) additions.lists.push_back(field.node);
}

struct Var {
  yaml::Node by_default;
  bool history = false;
};

constexpr Key<Var> kVarKeys[] = {
    {"default", [](const Field& field, Var& var) { var.by_default = field.node; }},
    {"history", [](const Field& field, Var& var) { var.history = field.boolean(); }},
};

Var read_var(const yaml::Entry& entry) {
  if (!entry.value.is_map()) return {entry.value};
  Var var;
  read_keys(kVarKeys, entry.value, "var " + in_quotes(entry.name()), var);
  return var;
}

// The first three are read before the rest, by DocumentLoader.
constexpr Key<Document> kSuiteKeys[] = {
    {"version", [](const Field&, Document&) {}},
    {"vars", [](const Field&, Document&) {}},
    {"include", [](const Field&, Document&) {}},
    {"stacks", [](const Field& field, Document& suite) { add_definitions(field, suite.stacks); }},
    {"targets", [](const Field& field, Document& suite) { add_definitions(field, suite.targets); }},
    {"fixtures", [](const Field& field, Document& suite) { add_definitions(field, suite.fixtures); }},
    {"tests", [](const Field& field, Document& suite) { add_definitions(field, suite.tests); }},
    {"registry", [](const Field&, Document&) {}},
    {"strict", [](const Field& field,
                  Document& suite) { suite.strict = expand(field.node, suite.values.lookup()).boolean(field.what); }},
    {"signatures", [](const Field& field, Document& suite) { add_list(field, suite.signatures); }},
    {"accelerators",
     [](const Field& field, Document& suite) { suite.accelerators->add(expand(field.node, suite.values.lookup())); }},
    {"formats", [](const Field& field, Document& suite) { add_list(field, suite.formats); }},
    {"github", [](const Field& field,
                  Document& suite) { parse_github(expand(field.node, suite.values.lookup()), suite.github); }},
};

class DocumentLoader {
 public:
  explicit DocumentLoader(const PlanOptions& options) : options_(options) {
    document_.values.date = format_date(options.now);
    document_.usual = {.now = options.now, .within = options.within};
  }

  Document load(const fs::path& file) {
    if (is_out_of_bounds(file)) reject("{} leads out of the repository; make it a plain file", file.native());
    const yaml::Node root = yaml::parse(read_suite_file(file), file.native());
    if (root.is_null()) root.reject("the suite is empty; add \"tests\", or remove the file and run `shakedown init`");
    document_.file = fs::weakly_canonical(fs::absolute(file).parent_path()) / file.filename();
    add_file(file, root);
    check_flags();
    document_.stacks = derive_stacks(document_);
    finish_additions(document_.signatures, document_.values);
    finish_additions(document_.formats, document_.values);
    return std::move(document_);
  }

 private:
  static fs::path identity(const fs::path& file) {
    std::error_code error;
    fs::path real = fs::canonical(file, error);
    return error ? file : real;
  }

  bool is_out_of_bounds(const fs::path& file) const {
    if (options_.within.empty()) return false;
    std::error_code error;
    const fs::path below = fs::weakly_canonical(file, error).lexically_relative(identity(options_.within));
    return error || below.empty() || *below.begin() == "..";
  }

  void add_file(const fs::path& file, const yaml::Node& root) {
    std::vector<yaml::Entry> entries = root.entries("a suite");
    std::erase_if(entries, [](const yaml::Entry& entry) { return entry.name().starts_with("x-"); });
    const yaml::Node top = make_map(root.place(), std::move(entries));
    if (const yaml::Node* version = top.find("version"); version && version->integer("\"version\"") != 1) {
      version->reject("this Shakedown reads version 1 of the suite file; write \"version: 1\", or upgrade Shakedown");
    }
    check_keys(kSuiteKeys, top, "the suite");
    seen_.insert(identity(file));
    open_.push_back(file);
    if (const yaml::Node* vars = top.find("vars")) add_vars(*vars);
    if (const yaml::Node* paths = top.find("include")) {
      for (const yaml::Node& path : items_of(*paths, "\"include\"")) include(expand(path, document_.values.lookup()));
    }
    open_.pop_back();
    for (const yaml::Entry& entry : top.entries()) {
      if (entry.name() == "registry") document_.registry = entry;
    }
    read_keys(kSuiteKeys, top, "the suite", document_);
  }

  void add_vars(const yaml::Node& vars) {
    for (const yaml::Entry& entry : vars.entries("\"vars\"")) {
      check_plain_name(entry.key, "a var");
      vars_.add(entry);
      const Var var = read_var(entry);
      const std::string what = "the default of var " + in_quotes(entry.name());
      if (var.by_default.is_null()) entry.key.reject(what + " is missing; write \"\" for an empty one");
      const std::string by_default = expand(var.by_default, document_.values.lookup()).text(what);
      count_bytes(by_default.size(), entry.value);
      const auto given = options_.vars.find(entry.name());
      document_.values.vars[entry.name()] = given == options_.vars.end() ? by_default : given->second;
      if (given == options_.vars.end()) continue;
      if (var.history) {
        document_.usual.vars.insert(*given);
      } else if (given->second != by_default) {
        document_.unusual_vars.push_back(entry.name());
      }
    }
  }

  void include(const yaml::Node& path) {
    const fs::path file = open_.back().parent_path() / path.text("each item of \"include\"");
    if (is_out_of_bounds(file)) path.reject("this leads out of the repository; include a file that is in it");
    if (seen_.contains(identity(file))) return reject_cycle(file, path);
    if (seen_.size() >= kMostFiles) path.reject(fmt::format("a suite has at most {} files; join some", kMostFiles));
    std::string bytes;
    try {
      bytes = read_suite_file(file);
    } catch (const InputError& error) {
      path.reject(fmt::format("{}; give the path from the folder of the file that includes it", error.what()));
    }
    count_bytes(bytes.size(), path);
    add_file(file, yaml::parse(bytes, file.native()));
  }

  void reject_cycle(const fs::path& file, const yaml::Node& at) const {
    const auto start = std::ranges::find(open_, identity(file), identity);
    if (start == open_.end()) return;
    const std::vector<std::string> chain(start, open_.end());
    at.reject(fmt::format("\"include\" forms a cycle: {} -> {}; remove one of these includes", join(chain, " -> "),
                          chain.front()));
  }

  void count_bytes(size_t more, const yaml::Node& at) {
    bytes_ += more;
    if (bytes_ <= kMostBytesInAll) return;
    at.reject(fmt::format("included files and vars pass the limit of {} in all; split the suite",
                          format_bytes(kMostBytesInAll)));
  }

  void check_flags() const {
    for (const auto& [name, value] : options_.vars) {
      if (vars_.find(name) != nullptr) continue;
      std::vector<std::string> names;
      for (const yaml::Entry& entry : vars_.all()) names.push_back(entry.name());
      reject("--var: the suite declares no var {}{}", in_quotes(name),
             names.empty() ? "; declare it, with a default, under \"vars\"" : suggest(name, names));
    }
  }

  const PlanOptions& options_;
  Document document_;
  Definitions vars_{"var"};
  std::vector<fs::path> open_;
  std::set<fs::path> seen_;
  size_t bytes_ = 0;
};

}  // namespace

void Definitions::add(const yaml::Entry& entry) {
  const auto [found, fresh] = indexes_.emplace(entry.name(), entries_.size());
  if (!fresh) {
    entry.key.reject(fmt::format("duplicate {} {} (first at {}); remove or rename one", kind_, in_quotes(entry.name()),
                                 entries_[found->second].key.place().to_string()));
  }
  entries_.push_back(entry);
}

const yaml::Entry* Definitions::find(const std::string& name) const {
  const auto found = indexes_.find(name);
  return found == indexes_.end() ? nullptr : &entries_[found->second];
}

void Definitions::require(const yaml::Node& name) const {
  const std::string& text = name.text("the name of a " + kind_);
  if (indexes_.contains(text) || (!text.empty() && text == built_in_)) return;
  std::vector<std::string> names;
  if (!built_in_.empty() && !indexes_.contains(built_in_)) names.push_back(built_in_);
  for (const yaml::Entry& entry : entries_) names.push_back(entry.name());
  name.reject(fmt::format("undefined {} {}{}", kind_, in_quotes(text),
                          entries_.empty() ? fmt::format("; define it under \"{}s\"", kind_) : suggest(text, names)));
}

Document load_document(const fs::path& path, const PlanOptions& options) {
  return DocumentLoader(options).load(find_suite_file(path));
}

}  // namespace shakedown::suite
