#include "suite/jobset/credentials.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/credentials.h"
#include "model/key_or_path.h"
#include "protocol/credential_names.h"

namespace shakedown::suite {
namespace {

// Up to its first NUL, which is also what padding decodes to.
std::string base64_text(const std::string& encoded) {
  std::string text(encoded.size() + 1, '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                      reinterpret_cast<const unsigned char*>(encoded.data()), static_cast<int>(encoded.size()));
  return size < 0 ? "" : text.substr(0, text.find('\0'));
}

// Such as a switch, a path, a reference, a placeholder, or a token's number.
bool is_no_credential(const std::string& name, const std::string& value) {
  static const RE2 kForm(R"((?is)|true|false|yes|no|none|null|[01]|(?:[<$]|\.+/|your|\w+://).*)");
  static const RE2 kNumber(R"(\d{1,7})");
  static const RE2 kPassword("(?i)passw(?:or)?d$");
  return RE2::FullMatch(value, kForm) || is_a_path(value) ||
         (RE2::FullMatch(value, kNumber) && !RE2::PartialMatch(name, kPassword));
}

// No ordinary word, so that it can be replaced wherever it occurs.
bool looks_random(const std::string& value) {
  static const RE2 kMixed(R"((?s)\d.*[A-Za-z]|[A-Za-z].*\d|[a-z].*[A-Z].*[a-z].*[A-Z])");
  return value.size() >= 8 && RE2::PartialMatch(value, kMixed);
}

// Narrower than names_a_credential(), since settings have names such as moe_token_dispatcher and pad_token.
bool surely_names_a_credential(const std::string& name) {
  static const RE2 kName(R"((?i)(?:passw(?:or)?d|secret|(?:api|access|secret|private)[-_]?key|)"
                         R"((?:hf|hub|access|auth|api|github|gh|bearer)[-_]?token|^token)$)");
  return RE2::PartialMatch(name, kName);
}

class CredentialTaker {
 public:
  explicit CredentialTaker(ImportNotes& notes) : notes_(notes) {}

  void learn_secret(const Json& secret) {
    for (const char* part : {"/data", "/stringData"}) {
      for (const auto& [key, item] : field_at(secret, part).items()) {
        const std::string written = item.get<std::string>();
        const std::string value(trim(part == std::string_view("/data") ? base64_text(written) : written));
        if (!looks_random(value) && !protocol::names_a_credential(key)) continue;
        learn(key, value);
        learn(key, written);
      }
    }
    notes_.add(fmt::format("The Secret {} was left out, with its values. The cluster must have it.",
                           text_field(secret, "/metadata/name")));
  }

  void find_in(Json& json) {
    if (json.is_string()) find_in_text(json.get_ref<const std::string&>());
    if (!json.is_structured()) return;
    if (field_at(json, "/name").is_string() && field_at(json, "/value").is_string())
      find_in_setting(json["name"].get<std::string>(), json["value"], true);
    for (auto item = json.begin(); item != json.end(); ++item) {
      const bool is_flag = json.is_array() && item != json.begin() && std::prev(item)->is_string() &&
                           std::prev(item)->get<std::string>().starts_with("--");
      if (item->is_string() && (is_flag || json.is_object()))
        find_in_setting(is_flag ? std::prev(item)->get<std::string>().substr(2) : item.key(), *item, false);
      find_in(*item);
    }
  }

  void replace_in(std::vector<Json>& objects) {
    // One may be a part of another.
    sort_by(found_, [](const auto& each) { return -std::ssize(each.first); });
    for (Json& object : objects) replace_in(object);
  }

  const std::set<std::string>& used() const { return used_; }

 private:
  std::string learn(const std::string& name, const std::string& value) {
    constexpr size_t kShortest = 6;
    const auto known = std::ranges::find(found_, value, &decltype(found_)::value_type::first);
    if (known != found_.end()) return known->second;
    std::string variable = name;
    for (char& letter : variable)
      letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
    if (variable.empty() || std::isdigit(variable[0]) != 0) variable.insert(0, "_");
    if (const int uses = ++uses_[variable]; uses > 1) variable += fmt::format("_{}", uses);
    if (value.size() >= kShortest) found_.emplace_back(value, variable);
    return variable;
  }

  void find_in_setting(const std::string& name, Json& json, bool is_variable) {
    // In Kubernetes' own fields, these name a Secret.
    if (name == "secret" || name.ends_with("Secret")) return;
    const std::string value = json;
    const bool is_sure = surely_names_a_credential(name);
    if (is_no_credential(name, value) || !(is_sure || (is_variable && protocol::names_a_credential(name)))) return;
    const std::string variable = is_sure || looks_random(value) ? learn(name, value) : name;
    json = "${" + variable + "}";
    used_.insert(variable);
  }

  void find_in_text(const std::string& text) {
    static const RE2 kSetting(R"((?:--([\w-]+) +|([A-Za-z_][\w.-]*)["']?(?: ?= ?|:[- ]))["']?([^\s"'\\,;&)}]+))");
    static const RE2 kKnownForm(
        R"(\b(hf_[A-Za-z0-9]{30,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|)"
        R"(AIza[\w-]{35}|ya29\.[\w.-]{20,}|nvapi-[\w-]{30,}|sk-[\w-]{32,}|xox[abp]-[\w-]{20,})|)"
        R"(Bearer +([\w.~+/=-]{16,})|(-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)PRIVATE KEY-----))");
    std::string flag;
    std::string name;
    std::string value;
    for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, kSetting, &flag, &name, &value);) {
      name += flag;
      // It may start another setting, as in --env HF_TOKEN=x.
      if (!surely_names_a_credential(name) && !lower(name).ends_with("token")) {
        rest = re2::StringPiece(rest.data() - value.size(), rest.size() + value.size());
        continue;
      }
      // In a program, `token=args.token` is code.
      const bool is_shells = !flag.empty() || std::ranges::none_of(name, [](char c) { return std::islower(c) != 0; });
      const bool is_value = looks_random(value) || (is_shells && surely_names_a_credential(name));
      if (is_value && !is_no_credential(name, value) && value.find_first_of("([") == std::string::npos)
        learn(name, value);
    }
    for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, kKnownForm, &flag, &name, &value);)
      learn("TOKEN", flag.append(name).append(value));
    for (const std::string& password : credentials_in(text)) {
      if (!password.starts_with('$') && password.size() < 6) short_in_urls_ = true;
      if (!password.starts_with('$')) learn("URL_PASSWORD", password);
    }
  }

  void replace_in(Json& json) {
    if (json.is_structured()) {
      for (Json& item : json) replace_in(item);
    }
    if (!json.is_string()) return;
    auto& text = json.get_ref<std::string&>();
    for (const auto& [value, variable] : found_) {
      if (!contains(text, value)) continue;
      text = replace_all(text, value, fmt::format("${{{}}}", variable));
      used_.insert(variable);
    }
    const auto is_written_out = [](const std::string& password) { return !password.starts_with('$'); };
    if (!short_in_urls_ || std::ranges::none_of(credentials_in(text), is_written_out)) return;
    text = without_credentials(text);
    notes_.add("A URL's user and password were left out; pass them through `secrets`.");
  }

  ImportNotes& notes_;
  std::vector<std::pair<std::string, std::string>> found_;  // each value, and its variable
  std::map<std::string, int> uses_;
  std::set<std::string> used_;
  bool short_in_urls_ = false;
};

}  // namespace

std::set<std::string> take_credentials(std::vector<Json>& objects, ImportNotes& notes) {
  const auto is_secret = [](const Json& object) { return object["kind"] == "Secret"; };
  CredentialTaker taker(notes);
  // First, so that a value goes by the name that the workload has for it.
  for (Json& object : objects) {
    if (!is_secret(object)) taker.find_in(object);
  }
  for (const Json& object : objects) {
    if (is_secret(object)) taker.learn_secret(object);
  }
  std::erase_if(objects, is_secret);
  taker.replace_in(objects);
  if (!taker.used().empty()) {
    notes.add(
        fmt::format("Credentials were not copied: export {} before each run. ${{NAME}} stands where each was, "
                    "which only the job's shell fills in; elsewhere, read it from a Secret.",
                    join(std::vector(taker.used().begin(), taker.used().end()), ", ")));
  }
  return taker.used();
}

}  // namespace shakedown::suite
