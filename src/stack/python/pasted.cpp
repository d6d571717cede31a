// Reads the lists of packages that pip, uv and conda print.
#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/url.h"
#include "stack/python/listing.h"
#include "stack/python/requirement.h"

namespace shakedown::stack {
namespace {

std::string pasted_text(std::string_view bytes) {
  const std::string text = replace_all(replace_all(without_marks(decode_text(bytes)), "\u00A0", " "), "\t", " ");
  return printable(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"));
}

// Quote marks, a CI log's time, a container build's step, and a rank's number.
std::string without_paste_prefix(std::string_view line) {
  static const RE2 prefix(
      R"(^(?:\s*(?:>|(?:.*\s)?\d{4}-\d\d-\d\dT[\d:.]+Z\s|#\d+ \d+\.\d+\s|\d+:\s|\[[^\]]*\]:?\s))*)");
  std::string rest(line);
  RE2::Replace(&rest, prefix, "");
  return std::string(trim(rest));
}

std::vector<std::string> words_of_row(std::string_view line) {
  std::vector<std::string> words;
  for (const std::string_view word : split(line, ' ')) {
    if (!word.empty() && word != "|") words.emplace_back(word);
  }
  return words;
}

class PasteReader {
 public:
  explicit PasteReader(const std::string& label) { listing_.label = label; }

  StackListing read(const std::string& text) {
    if (!read_json(text)) {
      for (const std::string_view line : split_lines(text)) {
        ++line_number_;
        read_line(without_paste_prefix(line));
      }
    }
    // Without a table's heading, "loss 2.5" in a log looks like a row.
    if (bare_rows_.size() > unread_lines_) {
      for (const auto& [name, version] : bare_rows_) add(name, {version}, StackListing::Extent::whole);
    }
    if (listing_.packages.empty()) {
      reject("{} lists no packages; expected the output of pip freeze, pip list, pip show or conda list",
             listing_.label);
    }
    listing_.extent = extent_;
    return std::move(listing_);
  }

 private:
  void add(std::string_view name, ListedPackage package, StackListing::Extent extent) {
    const std::string key = normalize_name(name);
    if (key == "python") {
      listing_.python = package.version;
      return;
    }
    extent_ = std::min(extent_, extent);
    ListedPackage& known = listing_.packages[key];
    if (!known.version.empty() && !package.version.empty() && known.version != package.version) {
      listing_.warnings.push_back(fmt::format("{} lists {} as both {} and {}; the later is used", listing_.label, key,
                                              known.version, package.version));
    }
    if (!package.version.empty()) known.version = std::move(package.version);
    if (!package.source.empty()) known.source = std::move(package.source);
  }

  void warn(std::string_view text) {
    listing_.warnings.push_back(fmt::format("{}:{}: {}", listing_.label, line_number_, text));
  }

  bool read_json(const std::string& text) {
    // pip may print notices before and after it.
    static const RE2 array(R"((?s)(\[\s*\{.*\}\s*\]))");
    std::string found;
    if (!RE2::PartialMatch(text, array, &found)) return false;
    const Json list = Json::parse(found, nullptr, false);
    if (!list.is_array()) return false;
    for (const Json& item : list) {
      if (item.contains("name") && item["name"].is_string() && item.contains("version") &&
          item["version"].is_string()) {
        add(item["name"].get<std::string>(), {item["version"].get<std::string>()}, StackListing::Extent::whole);
      }
    }
    return !listing_.packages.empty();
  }

  void read_line(const std::string& line) {
    if (line.empty() || line.starts_with("```")) return;
    if (read_shown(line) || read_frozen(line) || read_installed(line) || in_shown_ || read_row(line)) return;
    const bool is_prompt = contains(line, "pip ") || contains(line, "pip3 ") || contains(line, "conda ");
    if (!is_prompt && !line.starts_with('#') && !line.starts_with("--")) ++unread_lines_;
  }

  // The licences of numpy and scipy have "Name:" lines too, but with no version after them.
  bool read_shown(const std::string& line) {
    const std::string name = std::exchange(shown_name_, "");
    const std::string value(trim(std::string_view(line).substr(std::min(line.find(':') + 1, line.size()))));
    if (line.starts_with("Name:") && is_package_name(value)) {
      shown_name_ = value;
    } else if (line.starts_with("Version:") && !name.empty()) {
      add(name, {value}, StackListing::Extent::chosen);
      in_shown_ = true;
    } else if (line.starts_with("Required-by:")) {
      in_shown_ = false;
    } else {
      return false;
    }
    return true;
  }

  bool read_frozen(std::string line) {
    static const RE2 editable_note(R"(# Editable .*\((\S+==\S+)\))");
    static const RE2 editable(R"(-e\s+([^#\s]+)#egg=([\w.-]+).*)");
    static const RE2 conda_export(R"((?:- )?([\w.-]+)=([^=\s]+)=\S+)");
    static const RE2 decoration(R"(^[-+*] +|\s+(?:\\|--hash|#|\(from ).*$)");
    std::string name;
    std::string value;
    if (RE2::FullMatch(line, editable, &value, &name)) {
      add(name, {"", public_url(value)}, StackListing::Extent::frozen);
      return true;
    }
    if (RE2::FullMatch(line, conda_export, &name, &value)) {
      add(name, {value}, StackListing::Extent::whole);
      return true;
    }
    // pip names an editable install in a comment above its path; uv does not.
    const bool was_named = std::exchange(after_editable_note_, RE2::FullMatch(line, editable_note, &value));
    if (after_editable_note_) line = value;
    if (line.starts_with("-e ") && !was_named) warn("this editable install has no name, and is left out");
    RE2::GlobalReplace(&line, decoration, "");
    const auto requirement = Requirement::parse(line);
    return requirement && add_frozen(*requirement);
  }

  bool add_frozen(const Requirement& requirement) {
    static const RE2 wheel(R"(/[^/-]+-([^/-]+)-[^/]+\.whl)");
    const std::vector<Specifier>& clauses = requirement.versions.clauses;
    ListedPackage package{"", public_url(requirement.url)};
    if (!requirement.url.empty()) {
      RE2::PartialMatch(url_decoded(requirement.url), wheel, &package.version);
    } else if (clauses.size() == 1 && clauses[0].op <= Specifier::Operator::equal && !clauses[0].wildcard) {
      package.version = clauses[0].text;
    } else {
      if (clauses.empty() || in_shown_) return false;
      warn(requirement.to_string() + " names no one version");
    }
    add(requirement.name, std::move(package), StackListing::Extent::frozen);
    return true;
  }

  bool read_installed(const std::string& line) {
    if (!line.starts_with("Successfully installed ")) return false;
    for (const std::string& word : words_of_row(line)) {
      const size_t dash = word.rfind('-');
      if (dash != std::string::npos) add(word.substr(0, dash), {word.substr(dash + 1)}, StackListing::Extent::chosen);
    }
    return true;
  }

  bool read_row(const std::string& line) {
    std::vector<std::string> words = words_of_row(line);
    const bool is_conda = words.size() > 2 && words[0] == "#" && words[1] == "Name" && words[2] == "Version";
    if (is_conda || (words.size() > 1 && (words[0] == "Package" || words[0] == "Name") && words[1] == "Version")) {
      in_table_ = true;
      return true;
    }
    if (words.size() < 2 || !is_package_name(words[0]) || std::isdigit(static_cast<unsigned char>(words[1][0])) == 0)
      return false;
    const bool more_words = words.size() > 2 && !words[2].starts_with('/');
    if (!in_table_ && (more_words || !Version::parse(words[1]))) return false;
    if (in_table_ || words[0] == "Python") {
      add(words[0], {words[1]}, StackListing::Extent::whole);
    } else {
      bare_rows_.emplace_back(words[0], words[1]);
    }
    return true;
  }

  StackListing listing_;
  StackListing::Extent extent_ = StackListing::Extent::chosen;
  size_t line_number_ = 0;
  size_t unread_lines_ = 0;
  bool after_editable_note_ = false;
  std::string shown_name_;
  bool in_shown_ = false;
  bool in_table_ = false;
  std::vector<std::pair<std::string, std::string>> bare_rows_;
};

}  // namespace

StackListing parse_listing(std::string_view bytes, const std::string& label) {
  return PasteReader(label).read(pasted_text(bytes));
}

}  // namespace shakedown::stack
