#include "protocol/frames.h"

#include <charconv>

namespace shakedown::protocol {

// "K NAME_SIZE DATA_SIZE\n", the name, the data.
std::string frame(Say kind, std::string_view name, std::string_view data) {
  std::string text(1, static_cast<char>(kind));
  text.append(" ").append(std::to_string(name.size())).append(" ").append(std::to_string(data.size())).append("\n");
  return text.append(name).append(data);
}

void FrameReader::feed(std::string_view bytes) {
  held_.erase(0, taken_);
  taken_ = 0;
  if (!damaged_) held_ += bytes;
}

std::optional<Frame> FrameReader::next() {
  constexpr size_t kLongestHead = 32;
  constexpr size_t kLargest = size_t{64} << 20;
  const std::string_view rest = std::string_view(held_).substr(taken_);
  const size_t head = rest.substr(0, kLongestHead).find('\n');
  if (head == std::string_view::npos) {
    damaged_ = rest.size() >= kLongestHead;
    return std::nullopt;
  }
  const char* at = rest.data() + 1;
  const char* const end = rest.data() + head;
  const auto read_size = [&](size_t& size) {
    if (at >= end || *at != ' ') return false;
    const auto [next, error] = std::from_chars(at + 1, end, size);
    at = next;
    return error == std::errc() && size <= kLargest;
  };
  size_t name = 0;
  size_t data = 0;
  damaged_ = !read_size(name) || !read_size(data) || at != end;
  if (damaged_ || rest.size() < head + 1 + name + data) return std::nullopt;
  taken_ += head + 1 + name + data;
  return Frame{static_cast<Say>(rest[0]), std::string(rest.substr(head + 1, name)),
               std::string(rest.substr(head + 1 + name, data))};
}

}  // namespace shakedown::protocol
