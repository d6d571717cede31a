#include "github/options.h"

#include <algorithm>
#include <cctype>

#include "base/environment.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/url.h"
#include "github/api/signing.h"

namespace shakedown::github {
namespace {

std::string take_trimmed(const char* name) { return std::string(trim(take_variable(name))); }

bool is_plain_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_' || c == '.';
  });
}

void check_web_address(std::string_view variable, std::string_view url) {
  if (!parse_web_address(url.substr(0, url.find('?'))))
    reject("{} must be an address that starts with https://", variable);
}

void check_login(Credentials& credentials) {
  if (credentials.app_id.empty() != credentials.app_key.empty())
    reject("a GitHub App needs both SHAKEDOWN_GITHUB_APP_ID and SHAKEDOWN_GITHUB_APP_KEY; set the other too");
  if (credentials.token.empty() == credentials.app_id.empty()) {
    reject(
        "--github needs one login: set either SHAKEDOWN_GITHUB_TOKEN, or SHAKEDOWN_GITHUB_APP_ID and "
        "SHAKEDOWN_GITHUB_APP_KEY");
  }
  check_web_address("SHAKEDOWN_GITHUB_API", credentials.api);
  if (credentials.app_id.empty()) return;
  if (!contains(credentials.app_key, "-----BEGIN")) {
    std::error_code ignored;
    if (!fs::exists(credentials.app_key, ignored))
      reject("SHAKEDOWN_GITHUB_APP_KEY is neither a key nor the path of one; give the App's .pem file");
    credentials.app_key = read_file(credentials.app_key);
  }
  app_token(credentials.app_id, credentials.app_key, current_time());
}

ForkAllowance allowance_of(const std::vector<std::string>& lists) {
  ForkAllowance forks;
  for (const std::string& list : lists) {
    for (const std::string_view word : split(list, ',')) {
      if (word != "builds" && word != "local" && word != "slurm")
        reject("--allow-forks takes builds, local and slurm, not \"{}\"", printable_line(word));
      forks.builds |= word != "slurm";
      forks.local |= word == "local";
      forks.slurm |= word == "slurm";
    }
  }
  return forks;
}

}  // namespace

Credentials take_credentials() {
  Credentials credentials{.token = take_trimmed("SHAKEDOWN_GITHUB_TOKEN"),
                          .app_id = take_trimmed("SHAKEDOWN_GITHUB_APP_ID"),
                          .app_key = take_trimmed("SHAKEDOWN_GITHUB_APP_KEY"),
                          .webhook_secret = take_trimmed("SHAKEDOWN_GITHUB_WEBHOOK_SECRET"),
                          .chat_url = take_trimmed("SHAKEDOWN_SLACK_WEBHOOK")};
  for (const char* name : {"GITHUB_API_URL", "SHAKEDOWN_GITHUB_API"}) {
    if (const std::string api = get_env(name).value_or(""); !api.empty()) credentials.api = api;
  }
  while (credentials.api.ends_with('/')) credentials.api.pop_back();
  return credentials;
}

bool is_repository_name(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  return parts.size() == 2 && std::ranges::all_of(parts, is_plain_word);
}

void check_name(std::string_view flag, std::string_view name) {
  if (!is_plain_word(name) || contains(name, "--"))
    reject("{} takes letters, digits, \".\", \"_\" and single dashes, not \"{}\"", flag, printable_line(name));
}

Options options_of(const Flags& flags, Credentials credentials) {
  Options options{.repository = flags.repository, .name = flags.name, .forks = allowance_of(flags.allow_forks)};
  check_name("--github-name", flags.name);
  if (!credentials.chat_url.empty()) check_web_address("SHAKEDOWN_SLACK_WEBHOOK", credentials.chat_url);
  if (flags.repository.empty()) {
    if (!flags.poll.empty() || !flags.allow_forks.empty())
      reject("--github-poll and --allow-forks are for pull requests; add --github OWNER/NAME");
  } else {
    if (!is_repository_name(flags.repository))
      reject("--github takes a repository as OWNER/NAME, not \"{}\"", printable_line(flags.repository));
    check_login(credentials);
    if (flags.poll.empty() && credentials.webhook_secret.empty()) {
      reject("--github would hear of no pull request; set SHAKEDOWN_GITHUB_WEBHOOK_SECRET, or add --github-poll 1m");
    }
  }
  if (!flags.poll.empty()) {
    options.poll = parse_duration(flags.poll);
    if (options.poll.value_or(Duration(0)) <= Duration(0))
      reject("--github-poll takes a time such as 30s or 2m, not \"{}\"", printable_line(flags.poll));
  }
  options.credentials = std::move(credentials);
  return options;
}

}  // namespace shakedown::github
