#include "github/gate/shared_status.h"

#include <algorithm>
#include <utility>

namespace shakedown::github {
namespace {

enum class ClaimWeight { failure, error, running, success, waiting, over };

ClaimWeight weight_of(const Claim& claim) {
  if (!claim.open || claim.stage == Round::Stage::dropped) return ClaimWeight::over;
  if (claim.stage == Round::Stage::waiting) return ClaimWeight::waiting;
  if (claim.stage != Round::Stage::done) return ClaimWeight::running;
  if (claim.status.state == "success") return ClaimWeight::success;
  return claim.status.state == "failure" ? ClaimWeight::failure : ClaimWeight::error;
}

}  // namespace

std::optional<Claim> prevailing_claim(const std::vector<Claim>& claims, bool verdict_shown) {
  const auto first =
      std::ranges::min_element(claims, {}, [](const Claim& claim) { return std::pair(weight_of(claim), claim.pull); });
  if (first == claims.end() || (verdict_shown && weight_of(*first) >= ClaimWeight::waiting)) return std::nullopt;
  return *first;
}

}  // namespace shakedown::github
