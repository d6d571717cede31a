#include "evidence/hlo/shapes.h"

#include <algorithm>
#include <numeric>

#include "evidence/hlo/scanner.h"

namespace shakedown::evidence::hlo {
namespace {

void read_dimensions(std::string_view brackets, Shape& shape) {
  shape.logical = shape.type + '[';
  for (std::string_view item : list_items(brackets)) {
    shape.logical.append(shape.dimensions.empty() ? "" : ",").append(item);
    const bool bounded = item.starts_with("<=");
    shape.is_static &= !bounded && item != "?";
    Scanner scanner(item.substr(bounded ? 2 : 0));
    shape.dimensions.push_back(item == "?" ? 0 : scanner.integer());
    if (shape.dimensions.back() < 0) scanner.fail("a dimension is negative");
  }
  shape.logical += ']';
}

void read_layout(std::string_view braces, Shape& shape) {
  Scanner scanner(braces);
  scanner.expect('{');
  std::vector<int64_t> order = scanner.integers();
  if (scanner.at_end()) scanner.fail("a comment hides the end of a layout");
  std::vector<int64_t> sorted = order;
  std::ranges::sort(sorted, std::greater());
  const bool valid = sorted == shape.minor_to_major;
  if (valid) shape.minor_to_major = std::move(order);
  // A layout that does not fit its shape is compared as text.
  shape.tiling = valid ? std::string(scanner.position(), &braces.back()) : std::string(braces);
  const size_t space = shape.tiling.find("S(");
  if (space != std::string::npos) shape.tiling.erase(space, shape.tiling.find(')', space) - space + 1);
  if (shape.tiling == ":") shape.tiling.clear();
}

Shape parse_array(std::string_view text) {
  Shape shape;
  Scanner scanner(text);
  shape.type = scanner.name();
  if (scanner.peek() == '[') {
    read_dimensions(scanner.bracketed(), shape);
  } else {
    shape.logical = shape.type + std::string(scanner.bracketed());
  }
  shape.minor_to_major.resize(shape.dimensions.size());
  std::iota(shape.minor_to_major.rbegin(), shape.minor_to_major.rend(), 0);
  const std::string_view layout = scanner.peek() == '{' ? scanner.bracketed() : "";
  if (!layout.empty()) read_layout(layout, shape);
  if (!scanner.at_end()) scanner.fail_expecting("the end of a shape");

  shape.text = shape.logical + std::string(layout);
  shape.logical_digest = digest_of(shape.logical);
  const size_t colon = layout.find(':');
  shape.memory_order_digest = mix(shape.logical_digest, digest_of(shape.tiling));
  shape.exact_digest = mix(shape.memory_order_digest, colon == std::string::npos ? 0 : digest_of(layout.substr(colon)));
  for (const int64_t dimension : shape.minor_to_major) {
    shape.exact_digest = mix(shape.exact_digest, dimension);
    if (shape.dimensions[dimension] != 1) shape.memory_order_digest = mix(shape.memory_order_digest, dimension);
  }
  return shape;
}

}  // namespace

Id ShapeTable::add(std::string_view text, int depth) {
  if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
  if (depth > kMostShapeDepth) Scanner(text).fail("tuples are nested too deeply");
  Shape shape = text.starts_with('(') ? parse_tuple(text, depth) : parse_array(text);
  const Id id = static_cast<Id>(shapes_.size());
  if (shape.leaves.empty()) shape.leaves = {id};
  shapes_.push_back(std::move(shape));
  ids_.emplace(text, id);
  return id;
}

Shape ShapeTable::parse_tuple(std::string_view text, int depth) {
  Shape shape;
  shape.text = shape.logical = "(";
  for (const std::string_view item : list_items(text)) {
    const char* separator = shape.elements.empty() ? "" : ", ";
    shape.elements.push_back(add(item, depth + 1));
    const Shape& element = shapes_[shape.elements.back()];
    shape.first_leaf.push_back(static_cast<uint32_t>(shape.leaves.size()));
    shape.leaves.insert(shape.leaves.end(), element.leaves.begin(), element.leaves.end());
    shape.text.append(separator).append(element.text);
    shape.logical.append(separator).append(element.logical);
    shape.exact_digest = mix(shape.exact_digest, element.exact_digest);
    shape.logical_digest = mix(shape.logical_digest, element.logical_digest);
    shape.memory_order_digest = mix(shape.memory_order_digest, element.memory_order_digest);
  }
  shape.text += ')';
  shape.logical += ')';
  return shape;
}

}  // namespace shakedown::evidence::hlo
