// YAML as a tree whose nodes know where they were written. Scalars stay text until the reader asks for a type, so
// `3.10` and `no` mean what they say.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::yaml {

inline constexpr size_t kMostBytes = size_t{16} << 20;
inline constexpr size_t kMostNodes = 2'000'000;  // with aliases expanded, as is the next limit
inline constexpr size_t kMostText = size_t{256} << 20;
inline constexpr size_t kMostDepth = 100;

struct Place {
  std::shared_ptr<const std::string> file;
  int line = 0;  // from 1
  int column = 0;

  // "file:line:column".
  std::string to_string() const;
};

struct Entry;

// Cheap to copy. Asking for the wrong kind throws an InputError with the place; `what` names the value in it.
class Node {
 public:
  enum class Kind { null, scalar, list, map };
  struct Data;

  Node();
  explicit Node(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  Kind kind() const;
  bool is_null() const { return kind() == Kind::null; }
  bool is_scalar() const { return kind() == Kind::scalar; }
  bool is_list() const { return kind() == Kind::list; }
  bool is_map() const { return kind() == Kind::map; }
  // Written without quotes, so that `1` or `true` may be taken for more than text.
  bool is_plain() const;
  // The file's lines that a plain scalar lies on, if they are several: its text has a space for each line break.
  const std::vector<std::string>& folded_lines() const;
  const Place& place() const;

  const std::string& text(std::string_view what = "this value") const;
  int64_t integer(std::string_view what = "this value") const;
  double number(std::string_view what = "this value") const;
  bool boolean(std::string_view what = "this value") const;
  // Null counts as empty, for both.
  const std::vector<Node>& items(std::string_view what = "this value") const;
  // In the file's order, with merge keys resolved.
  const std::vector<Entry>& entries(std::string_view what = "this value") const;
  // A list of scalars, or one scalar.
  std::vector<std::string> texts(std::string_view what = "this value") const;

  const Node* find(std::string_view key) const;
  const Node& at(std::string_view key) const;
  // Rejects any other key, with the nearest valid one. `where` reads like `in test "train"`.
  void allow_keys(const std::vector<std::string>& keys, std::string_view where) const;
  [[noreturn]] void reject(std::string_view message) const;

 private:
  void expect(Kind wanted, std::string_view what) const;

  std::shared_ptr<const Data> data_;
};

struct Entry {
  Node key;
  Node value;

  const std::string& name() const { return key.text(); }
};

struct Node::Data {
  Kind kind = Kind::null;
  bool plain = false;
  Place place;
  std::string text;
  std::vector<std::string> folded_lines;
  std::vector<Node> items;
  std::vector<Entry> entries;
};

// One document, in UTF-8 or UTF-16. Rejects duplicate keys, and input beyond the limits above.
Node parse(std::string_view bytes, std::string_view file);
// Each document that is not empty. As for kubectl, the last of a repeated key counts; the others go into `replaced`.
std::vector<Node> parse_all(std::string_view bytes, std::string_view file, std::vector<Node>& replaced);

}  // namespace shakedown::yaml
