// Parses each distinct shape of a module once.
#pragma once

#include <string_view>

#include "evidence/hlo/module.h"
#include "evidence/hlo/name_map.h"

namespace shakedown::evidence::hlo {

inline constexpr int kMostShapeDepth = 32;

class ShapeTable {
 public:
  explicit ShapeTable(std::deque<Shape>& shapes) : shapes_(shapes) {}

  // `text` must outlive the table.
  Id add(std::string_view text, int depth = 0);

 private:
  Shape parse_tuple(std::string_view text, int depth);

  std::deque<Shape>& shapes_;
  NameMap ids_;
};

}  // namespace shakedown::evidence::hlo
