#include "service/github/webhook.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "service/github/client.h"
#include "service/github/orders.h"
#include "service/github/signing.h"

namespace shakedown::service::github {
namespace {

// A hook sends a form unless it is set to JSON.
Json payload_of(std::string_view body) {
  constexpr std::string_view kField = "payload=";
  if (!body.starts_with(kField)) return Json::parse(body, nullptr, false);
  return Json::parse(strictly_url_decoded(replace_all(body.substr(kField.size()), "+", " ")).value_or(""), nullptr,
                     false);
}

}  // namespace

Delivery read_delivery(const http::Request& request, const std::string& secret, const std::string& repository) {
  if (secret.empty()) throw http::Refusal(401, "webhooks are refused until SHAKEDOWN_GITHUB_WEBHOOK_SECRET is set");
  if (!is_signed(secret, request.body, request.header("x-hub-signature-256")))
    throw http::Refusal(401, "X-Hub-Signature-256 is missing or wrong; check the hook's secret");
  const Json payload = payload_of(request.body);
  if (!payload.is_object()) throw http::Refusal(400, "the payload is not a JSON object");

  const std::string_view event = request.header("x-github-event");
  Delivery delivery{.id = std::string(request.header("x-github-delivery")), .pushed = event == "push"};
  if (delivery.id.empty()) delivery.id = sha256_hex(request.body);
  if (repository.empty() || lower(text_at(payload, "/repository/full_name")) != lower(repository)) return delivery;
  const std::string action = text_at(payload, "/action");
  if (event == "pull_request") {
    delivery.pull = number_at(payload, "/pull_request/number");
    delivery.moved = action == "synchronize" || action == "edited" || action == "closed" || action == "reopened";
  } else if (event == "issue_comment" && payload.contains(Json::json_pointer("/issue/pull_request")) &&
             !orders_in(text_at(payload, "/comment/body")).empty()) {
    delivery.pull = number_at(payload, "/issue/number");
  }
  return delivery;
}

}  // namespace shakedown::service::github
