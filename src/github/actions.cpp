#include "github/actions.h"

#include <fmt/core.h>

#include <thread>

#include "base/error.h"
#include "base/json.h"
#include "base/process.h"
#include "github/api/client.h"
#include "github/api/posting.h"
#include "github/gate/findings.h"

namespace shakedown::github {

Workflow take_workflow(const std::string& name) {
  check_name("--comment-name", name);
  Workflow workflow{take_credentials(), get_env("GITHUB_REPOSITORY").value_or(""), name};
  workflow.credentials.app_id.clear();
  const std::string event_file = get_env("GITHUB_EVENT_PATH").value_or("");
  if (event_file.empty() || !is_repository_name(workflow.repository))
    reject("--comment is for GitHub Actions, which sets GITHUB_EVENT_PATH and GITHUB_REPOSITORY; leave it out here");
  const Json event = parse_json(read_file(event_file), event_file);
  workflow.pull = number_at(event, "/pull_request/number");
  workflow.head = text_at(event, "/pull_request/head/sha");
  if (workflow.pull != 0 && workflow.credentials.token.empty())
    reject("--comment needs a token; give the step the variable SHAKEDOWN_GITHUB_TOKEN: ${{{{ github.token }}}}");
  const auto server = get_env("GITHUB_SERVER_URL");
  const auto run = get_env("GITHUB_RUN_ID");
  if (server && run) workflow.url = fmt::format("{}/{}/actions/runs/{}", *server, workflow.repository, *run);
  return workflow;
}

std::optional<std::string> comment_from(const Workflow& workflow, store::Store& store, const RunRecord& run) {
  if (workflow.pull == 0) return "this event is not a pull request's";
  const Comment comment{
      workflow.pull, workflow.name,
      comment_on_run(findings_of(store, run, workflow.url), workflow.head, "Run the workflow's failed jobs again.")};
  Client client(workflow.credentials, workflow.repository);
  const Time deadline = current_time() + std::chrono::minutes(1);
  for (int tries = 0;; ++tries) {
    try {
      if (text_at(client.get(fmt::format("/pulls/{}", workflow.pull)), "/head/sha") != workflow.head)
        return "the pull request has a newer commit";
      post_comment(client, comment);
      return std::nullopt;
    } catch (const CallFailure& failure) {
      if (failure.kind == CallFailure::Kind::denied) {
        return fmt::format("{}; the workflow needs `pull-requests: write`, which a fork's pull request never gets",
                           failure.what());
      }
      if (failure.kind == CallFailure::Kind::invalid || current_time() + failure.pause(tries) > deadline)
        return failure.what();
      std::this_thread::sleep_for(failure.pause(tries));
    }
  }
}

}  // namespace shakedown::github
