// A fast map from text that is kept elsewhere to a position. A heavy header: for this folder only.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <string_view>

#include "evidence/hlo/module.h"

namespace shakedown::evidence::hlo {

struct NameHash {
  using is_avalanching = void;
  size_t operator()(std::string_view name) const { return digest_of(name); }
};

using NameMap = boost::unordered_flat_map<std::string_view, Id, NameHash>;

}  // namespace shakedown::evidence::hlo
