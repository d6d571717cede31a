#include "github/gate/fixtures.h"

#include <fmt/core.h>

#include <algorithm>

namespace shakedown::github {

void hold_fixtures(const JobSpec& proposed, bool fork, const FixtureSecrets& granted, HeldJob& held) {
  std::vector<FixtureSpec>& kept = held.spec.work.fixtures;
  if (fork) {
    const auto wherever = [](FixtureSpec fixture) {
      fixture.source.clear();
      return fixture;
    };
    if (!std::ranges::equal(kept, proposed.work.fixtures, {}, wherever, wherever))
      held.overruled.emplace_back("changes fixtures, which a fork cannot");
    return;
  }
  kept = proposed.work.fixtures;
  for (FixtureSpec& fixture : kept) {
    const auto own = granted.find(fixture.name);
    std::erase_if(fixture.secrets, [&](const std::string& name) {
      if (own != granted.end() && own->second.contains(name)) return false;
      held.overruled.push_back(fmt::format("asks for the secret {} in the fixture {}", name, fixture.name));
      return true;
    });
  }
}

}  // namespace shakedown::github
