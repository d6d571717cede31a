// The keys of a fixture.
#pragma once

#include "base/yaml.h"
#include "model/fixture.h"

namespace shakedown::suite {

// Its name and its keys alone, so that values may still hold ${{ }}.
void check_fixture_keys(const yaml::Entry& fixture);
FixtureSpec parse_fixture(const yaml::Entry& fixture);

}  // namespace shakedown::suite
