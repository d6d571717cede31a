#include "github/gate/build_secrets.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/roles.h"

namespace shakedown::github {
namespace {

void add_secret_sources(const StackSpec& stack, std::set<std::string>& sources) {
  if (stack.build_ssh) sources.insert("the ssh agent");
  for (const auto& [id, secret] : stack.build_secrets)
    sources.insert(secret.env.empty() ? "the file " + secret.file : "the variable " + secret.env);
  for (const StackSpec& below : stack.built_on) add_secret_sources(below, sources);
}

}  // namespace

bool is_built_with_secrets(const StackSpec& stack) {
  return stack.build_ssh || !stack.build_secrets.empty() || std::ranges::any_of(stack.built_on, is_built_with_secrets);
}

std::string build_secret_refusal(const JobSpec& job, const std::vector<StackSpec>& base) {
  std::set<std::string> granted;
  for (const StackSpec& stack : base) add_secret_sources(stack, granted);
  for (const JobSpec& role : role_jobs(job)) {
    std::set<std::string> wanted;
    add_secret_sources(role.work.stack, wanted);
    for (const std::string& source : wanted) {
      if (granted.contains(source)) continue;
      return fmt::format("The stack {} is built with {}, which no stack of the base branch gets", role.work.stack.name,
                         source);
    }
  }
  return "";
}

}  // namespace shakedown::github
