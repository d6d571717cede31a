#include "stack/python/distribution.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "stack/python/listing.h"

namespace shakedown::stack {
namespace {

struct MetadataField {
  std::string key;
  std::string value;
};

std::vector<MetadataField> metadata_fields(std::string_view bytes) {
  std::vector<MetadataField> fields;
  const std::string text = decode_text(bytes.substr(0, bytes.find("\n\n")));
  for (const std::string_view line : split_lines(text)) {
    if (line.empty()) break;
    const size_t colon = line.find(':');
    if (line.front() == ' ' || line.front() == '\t') {
      if (!fields.empty()) fields.back().value += line;
    } else if (colon != std::string_view::npos) {
      fields.push_back({lower(line.substr(0, colon)), std::string(line.substr(colon + 1))});
    }
  }
  return fields;
}

// Installers long accepted ">=3.6.*", and packages that say so are still about.
std::string without_ordered_wildcards(std::string_view text) {
  std::string repaired(text);
  for (size_t at = repaired.find(".*"); at != std::string::npos; at = repaired.find(".*", at + 1)) {
    const size_t start = repaired.find_last_of("<>,;", at);
    if (start != std::string::npos && (repaired[start] == '<' || repaired[start] == '>')) repaired.erase(at--, 2);
  }
  return repaired;
}

void add_requirement(std::string_view text, Distribution& distribution) {
  auto requirement = Requirement::parse(text);
  if (!requirement) requirement = Requirement::parse(without_ordered_wildcards(text));
  if (requirement) {
    distribution.requirements.push_back(std::move(*requirement));
  } else if (!contains(text, "extra ==")) {
    distribution.damage.push_back(fmt::format("has a requirement that is not valid, \"{}\"", public_url(text)));
  }
}

// An egg's requires.txt has sections such as "[tests]" and "[tests:python_version<'3.11']".
void parse_egg_requirements(std::string_view text, Distribution& distribution) {
  std::vector<std::string> conditions;
  for (std::string_view line : split_lines(text)) {
    line = trim(line);
    if (line.starts_with('[') && line.ends_with(']')) {
      const std::string_view section = line.substr(1, line.size() - 2);
      const size_t colon = section.find(':');
      conditions.clear();
      if (colon != 0) conditions.push_back(fmt::format("extra == '{}'", section.substr(0, colon)));
      if (colon != std::string_view::npos) conditions.push_back(fmt::format("({})", section.substr(colon + 1)));
    } else if (!line.empty() && !line.starts_with('#')) {
      add_requirement(std::string(line) + (conditions.empty() ? "" : " ; " + join(conditions, " and ")), distribution);
    }
  }
}

std::string direct_source(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  const auto text_at = [&](const char* pointer) {
    const Json::json_pointer place(pointer);
    return json.contains(place) && json[place].is_string() ? json[place].get<std::string>() : "";
  };
  const std::string commit = text_at("/vcs_info/commit_id");
  return public_url(text_at("/url")) + (commit.empty() ? "" : "@" + commit);
}

// "jax-0.7.2.dist-info" still names its package when the metadata does not.
void name_after_folder(std::string_view folder, Distribution& distribution) {
  const std::string_view name = file_name_of(folder);
  const std::vector<std::string_view> parts = split(name.substr(0, name.rfind('.')), '-');
  if (distribution.name.empty()) distribution.name = normalize_name(parts.front());
  if (distribution.version.empty() && parts.size() > 1) distribution.version = parts[1];
}

Distribution read_distribution(RootFs& files, const std::string& site, const std::string& folder) {
  Distribution distribution;
  distribution.site = site;
  const bool egg = !folder.ends_with(".dist-info");
  distribution.metadata = !egg ? folder + "/METADATA" : files.is_file(folder) ? folder : folder + "/PKG-INFO";
  if (const auto text = files.read(distribution.metadata)) {
    parse_metadata(*text, distribution);
  } else {
    const bool loop = files.resolve(distribution.metadata).kind == RootFs::Kind::loop;
    distribution.damage.emplace_back(loop ? "is behind a loop of symbolic links" : "is missing or cannot be read");
  }
  name_after_folder(folder, distribution);
  if (egg && distribution.requirements.empty()) {
    parse_egg_requirements(files.read(folder + "/requires.txt").value_or(""), distribution);
  }
  distribution.installer = trim(files.read(folder + "/INSTALLER").value_or(""));
  // Conda records the folder that a package was built in, which says nothing about it.
  const auto direct = distribution.installer == "conda" ? std::nullopt : files.read(folder + "/direct_url.json");
  if (direct) distribution.source = direct_source(*direct);
  return distribution;
}

}  // namespace

void parse_metadata(std::string_view text, Distribution& distribution) {
  for (const MetadataField& field : metadata_fields(text)) {
    const std::string_view value = trim(field.value);
    if (field.key == "name" && distribution.name.empty() && is_package_name(value)) {
      distribution.name = normalize_name(value);
    } else if (field.key == "version" && distribution.version.empty()) {
      distribution.version = value;
    } else if (field.key == "requires-dist") {
      add_requirement(value, distribution);
    } else if (field.key == "requires-python") {
      distribution.requires_python = SpecifierSet::parse(without_ordered_wildcards(value)).value_or(SpecifierSet{});
    }
  }
  if (distribution.name.empty()) {
    distribution.damage.emplace_back("has no Name line");
  } else if (distribution.version.empty()) {
    distribution.damage.emplace_back("has no Version line");
  } else if (!Version::parse(distribution.version)) {
    distribution.damage.push_back(fmt::format("has a version that is not valid, \"{}\"", distribution.version));
  }
}

std::vector<RecordedFile> parse_record(std::string_view text, const std::string& site) {
  std::vector<RecordedFile> recorded;
  for (std::string_view line : split_lines(text)) {
    std::string path;
    const size_t quote = line.starts_with('"') ? line.rfind("\",") : std::string_view::npos;
    if (quote != std::string_view::npos && quote > 0) {
      path = replace_all(line.substr(1, quote - 1), "\"\"", "\"");
      line.remove_prefix(quote + 2);
    } else {
      path = line.substr(0, line.find(','));
      line.remove_prefix(std::min(path.size() + 1, line.size()));
    }
    if (path.empty() || path.ends_with(".pyc")) continue;
    if (!path.starts_with('/')) path = fmt::format("{}/{}", site, path);
    if (contains(path, "./")) path = fs::path(path).lexically_normal();
    recorded.push_back({std::move(path), std::string(line.substr(0, line.find(',')))});
  }
  return recorded;
}

std::vector<Distribution> read_distributions(RootFs& files, const std::vector<std::string>& sites) {
  std::vector<Distribution> distributions;
  std::set<std::string> hidden;
  for (const std::string& site : sites) {
    for (const Distribution& earlier : distributions) hidden.insert(earlier.name);
    for (const RootFs::Entry& entry : files.list(site)) {
      if (!entry.path.ends_with(".dist-info") && !entry.path.ends_with(".egg-info")) continue;
      // pip renames what it is about to remove to "~name", and leaves that behind when interrupted.
      if (file_name_of(entry.path).starts_with('~')) continue;
      Distribution distribution = read_distribution(files, site, entry.path);
      if (!hidden.contains(distribution.name)) distributions.push_back(std::move(distribution));
    }
  }
  std::ranges::sort(distributions, {}, [](const Distribution& one) { return std::tie(one.name, one.metadata); });
  return distributions;
}

std::vector<RecordedFile> read_record(RootFs& files, const Distribution& distribution) {
  const std::string folder(folder_of(distribution.metadata));
  if (const auto record = files.read(folder + "/RECORD")) return parse_record(*record, distribution.site);
  return parse_record(files.read(folder + "/installed-files.txt").value_or(""), folder);
}

}  // namespace shakedown::stack
