#include "github/webhook.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "github/api/client.h"
#include "github/api/signing.h"
#include "github/gate/orders.h"

namespace shakedown::github {
namespace {

// A hook sends a form unless it is set to JSON.
Json payload_of(std::string_view body) {
  constexpr std::string_view kField = "payload=";
  if (!body.starts_with(kField)) return Json::parse(body, nullptr, false);
  return Json::parse(strictly_url_decoded(replace_all(body.substr(kField.size()), "+", " ")).value_or(""), nullptr,
                     false);
}

}  // namespace

Delivery read_delivery(const Webhook& webhook, const std::string& secret, const std::string& repository) {
  if (secret.empty()) throw NotSigned("webhooks are refused until SHAKEDOWN_GITHUB_WEBHOOK_SECRET is set");
  if (!is_signed(secret, webhook.body, webhook.signature))
    throw NotSigned("X-Hub-Signature-256 is missing or wrong; check the hook's secret");
  const Json payload = payload_of(webhook.body);
  if (!payload.is_object()) reject("the payload is not a JSON object");

  const std::string_view event = webhook.event;
  Delivery delivery{.id = std::string(webhook.id), .pushed = event == "push"};
  if (delivery.id.empty()) delivery.id = sha256_hex(webhook.body);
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

}  // namespace shakedown::github
