// A container's variables and command as a test's `env` and `run`.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "base/escape.h"
#include "base/text.h"
#include "suite/jobset/import.h"

namespace shakedown::suite {
namespace {

Json jobset_variable() {
  const Json field = {{"fieldPath", "metadata.annotations['jobset.sigs.k8s.io/jobset-name']"}};
  return {{"name", kJobSetVariable}, {"valueFrom", {{"fieldRef", field}}}};
}

// A text as Kubernetes expands it: the values that are known now are filled in, and the others are marked.
class Expansion {
 public:
  void know(const std::string& name, const std::string& value) { values_[name] = value; }
  void know_later(const std::string& name) { values_[name] = kMark + name + kMark; }

  std::string of(std::string_view text) const {
    std::string result;
    for (size_t at = 0; at < text.size(); ++at) {
      const std::string_view rest = text.substr(at);
      const size_t end = rest.starts_with("$(") ? rest.find(')') : std::string_view::npos;
      const auto known =
          end == std::string_view::npos ? values_.end() : values_.find(std::string(rest.substr(2, end - 2)));
      result += known == values_.end() ? rest.substr(0, 1) : std::string_view(known->second);
      at += known != values_.end() ? end : static_cast<size_t>(rest.starts_with("$$"));
    }
    return result;
  }

  static bool is_complete(const std::string& expanded) { return expanded.find(kMark) == std::string::npos; }
  // For the inside of a script.
  static std::string in_script(const std::string& expanded) {
    return written(expanded, [](std::string_view text) { return std::string(text); });
  }
  static std::string as_word(const std::string& expanded) {
    if (is_complete(expanded)) return shell_quote(expanded);
    return '"' +
           written(expanded,
                   [](std::string_view text) {
                     std::string escaped(text);
                     RE2::GlobalReplace(&escaped, R"(["$`\\])", R"(\\\0)");
                     return escaped;
                   }) +
           '"';
  }

  static constexpr char kMark = '\0';  // which YAML's reader lets into no value

 private:
  static std::string written(const std::string& expanded, const std::function<std::string(std::string_view)>& plain) {
    std::string text;
    bool is_name = false;
    for (const std::string_view part : split(expanded, kMark)) {
      text += is_name ? fmt::format("${{{}}}", part) : plain(part);
      is_name = !is_name;
    }
    return text;
  }

  std::map<std::string, std::string> values_;
};

class ScriptMaker {
 public:
  ScriptMaker(JobSetImport& import, ImportedJob& job) : import_(import), job_(job) {}

  void make() {
    take_items(job_.main, "envFrom", [&](const Json& source) { return take_config_map(source); });
    take_items(job_.main, "env", [&](const Json& variable) { return take_variable(variable); });
    std::string script = take_command();
    script.insert(0, exports_);
    // YAML's blocks cannot hold a space at the end of a line.
    RE2::GlobalReplace(&script, R"((?m)(^|[^\\ \t])[ \t]+$)", R"(\1)");
    job_.keys["run"] = std::string(trim(script)) + "\n" + (trim(script).ends_with('\\') ? "\n" : "");
    const auto uses_it = [](const auto& file) { return contains(file.second, kJobSetVariable); };
    if (contains(script, kJobSetVariable) || std::ranges::any_of(import_.files, uses_it))
      job_.main["env"].push_back(jobset_variable());
    for (const char* kind : {"initContainers", "containers"}) {
      if (!job_.pod["spec"].contains(kind)) continue;
      for (Json& container : job_.pod["spec"][kind]) readdress(container);
    }
  }

 private:
  std::string expanded(const std::string& text) const {
    const std::string mark(1, Expansion::kMark);
    std::string result = with_new_addresses(import_, expansion_.of(text), mark + kJobSetVariable + mark);
    for (const std::string& name : import_.credentials)
      result = replace_all(result, fmt::format("${{{}}}", name), fmt::format("{0}{1}{0}", mark, name));
    return result;
  }

  void forget(const std::string& name) {
    take_field(job_.keys, "/env" + path_part(name));
    expansion_.know_later(name);
  }

  void set(const std::string& name, const std::string& value) {
    static const RE2 kMadeUp(R"(20\d\d-\d\d-\d\d[-_T]\d\d[-:]\d\d|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})");
    if (RE2::PartialMatch(value, kMadeUp)) {
      import_.notes.add(name +
                        " holds a time or an id from the rendering. If it names an output folder, every run now "
                        "finds the last one's files there; use $SHAKEDOWN_JOB.");
    }
    if (name.starts_with("SHAKEDOWN_"))
      return import_.notes.add("The variable " + name + " was left out: it is Shakedown's own.");
    if (Expansion::is_complete(value)) {
      job_.keys["env"][name] = value;
      return expansion_.know(name, value);
    }
    forget(name);
    if (Expansion::in_script(value) != "${" + name + "}" || !import_.credentials.contains(name))
      exports_ += fmt::format("export {}={}\n", name, Expansion::as_word(value));
  }

  static bool is_for_a_shell(const std::string& name) {
    static const RE2 kName(R"([A-Za-z_]\w*)");
    return RE2::FullMatch(name, kName);
  }

  // Kubernetes expands nothing in a ConfigMap's values.
  void set_plain(const std::string& name, const Json& value) {
    set(name, expanded(replace_all(value.get<std::string>(), "$", "$$")));
  }

  bool take_config_map(const Json& source) {
    const std::string name = text_field(source, "/configMapRef/name");
    const Json* map = import_.config_map(name);
    if (map == nullptr || name.empty()) return false;
    const std::string prefix = text_field(source, "/prefix");
    const auto entries = field_at(*map, "/data").items();
    if (!std::all_of(entries.begin(), entries.end(),
                     [&](const auto& entry) { return is_for_a_shell(prefix + entry.key()); }))
      return false;
    for (const auto& [key, value] : entries) set_plain(prefix + key, value);
    import_.copied_config_maps.insert(name);
    return true;
  }

  bool take_secret_variable(const std::string& name, const Json& reference) {
    if (reference.is_null() || field_at(reference, "/optional") == true) return false;
    const std::string source = text_field(reference, "/name") + "/" + text_field(reference, "/key");
    const Json& known = field_at(import_.target, "/secrets/" + name);
    if (!known.is_null() && known != source) return false;
    import_.target["secrets"][name] = source;
    if (import_.groups.size() > 1)
      import_.notes.add("All roles get the target's `secrets`, so that their logs are masked.");
    return true;
  }

  bool take_variable(const Json& variable) {
    const std::string name = text_field(variable, "/name");
    if (!is_for_a_shell(name)) return false;
    if (!variable.contains("valueFrom")) {
      const std::string value = text_field(variable, "/value");
      const bool names_it = value == import_.name && contains(name, "JOBSET");
      set(name, names_it ? fmt::format("{0}{1}{0}", Expansion::kMark, kJobSetVariable) : expanded(value));
      return true;
    }
    forget(name);
    const std::string map_name = text_field(variable, "/valueFrom/configMapKeyRef/name");
    const Json* map = map_name.empty() ? nullptr : import_.config_map(map_name);
    const std::string key = "/data" + path_part(text_field(variable, "/valueFrom/configMapKeyRef/key"));
    if (map == nullptr || field_at(*map, key).is_null())
      return take_secret_variable(name, field_at(variable, "/valueFrom/secretKeyRef"));
    set_plain(name, field_at(*map, key));
    import_.copied_config_maps.insert(map_name);
    return true;
  }

  std::string take_command() {
    static const RE2 kShell("(?:/usr)?(?:/bin/)?(?:ba)?sh");
    const bool has_command = job_.main.contains("command");
    std::vector<std::string> words;
    for (const char* key : {"/command", "/args"}) {
      for (const Json& word : take_field(job_.main, key)) words.push_back(expanded(word.get<std::string>()));
    }
    if (has_command && words.size() == 3 && RE2::FullMatch(words[0], kShell) && words[1] == "-c") {
      import_.notes.add(
          "As before, a failing command does not end the script. Remove `set +eo pipefail` for it to fail the job.");
      return "set +eo pipefail\n" + Expansion::in_script(words[2]);
    }
    std::ranges::transform(words, words.begin(), Expansion::as_word);
    if (has_command) return join(words, " ");
    import_.notes.add(
        fmt::format("{} runs its image's entry point, which is not known here. Write it into `run`.", job_.name));
    return "${ENTRYPOINT:?write the entry point of the image here} " + join(words, " ");
  }

  void readdress(Json& container) const {
    bool changed = false;
    const auto change = [&](Json& text) {
      const Json now = with_new_addresses(import_, text.get<std::string>(), fmt::format("$({})", kJobSetVariable));
      changed |= now != text;
      text = now;
    };
    for (const auto& [key, list] : container.items()) {
      if (key != "command" && key != "args" && key != "env") continue;
      for (Json& item : list) {
        if (item.is_string() || item.contains("value")) change(item.is_string() ? item : item["value"]);
      }
    }
    if (!changed) return;
    if (!container.contains("env")) container["env"] = Json::array();
    container["env"].insert(container["env"].begin(), jobset_variable());
  }

  JobSetImport& import_;
  ImportedJob& job_;
  Expansion expansion_;
  std::string exports_;
};

}  // namespace

std::string with_new_addresses(const JobSetImport& import, std::string text, const std::string& jobset) {
  const std::string before = text;
  // A pod is JOBSET-JOB-SLICE-HOST.SUBDOMAIN, of which a script may put any part together from variables.
  const std::string name = RE2::QuoteMeta(import.name);
  const std::string subdomain = RE2::QuoteMeta(import.subdomain);
  const auto replace = [&](const std::string& pattern, const std::string& with) {
    RE2::GlobalReplace(&text, RE2(pattern, RE2::Latin1), with);
  };
  for (const auto& [job, group] : import.groups) {
    const std::string own = RE2::QuoteMeta(job);
    replace(fmt::format(R"((^|[^\w-]){}-{}-([\d$"'{{\x00]|$))", name, own),
            fmt::format(R"(\1{}-{}-\2)", jobset, group));
    replace(fmt::format(R"((JOBSET\w*[}})\x00"]*)-{}-([\d$\x00]))", own), fmt::format(R"(\1-{}-\2)", group));
  }
  replace(fmt::format(R"((-(?:\d+|\$\w+|\$\{{\w+\}}|\x00\w+\x00)\.){}([^\w-]|$))", subdomain),
          fmt::format(R"(\1{}\2)", jobset));
  replace(fmt::format(R"((^|[^\w-]){}(\.[^.\s]+\.svc\b))", subdomain), fmt::format(R"(\1{}\2)", jobset));
  if (text != before) {
    import.notes.add(fmt::format("Each attempt's JobSet has a name of its own, so the pods' addresses now use ${}.",
                                 kJobSetVariable));
  }
  return text;
}

void take_variables_and_command(JobSetImport& import, ImportedJob& job) { ScriptMaker(import, job).make(); }

}  // namespace shakedown::suite
