// A thin layer over SQLite: kept statements, typed values and transactions. Failures throw. It is private to store/.
#pragma once

#ifndef SHAKEDOWN_INSIDE_STORE
#error "SQL belongs in store/: add a function there"
#endif

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enums.h"
#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/time.h"

struct sqlite3;
struct sqlite3_stmt;

namespace shakedown::store {

class Database;

template <typename Value>
concept Optional = std::same_as<Value, std::optional<typename Value::value_type>>;
template <typename Value>
concept Text = std::same_as<Value, std::string> || std::same_as<Value, fs::path>;

// A statement in use. Times are stored as milliseconds, enums as their words, nothing and NaN as NULL, and whatever is
// no number or text as JSON.
class Query {
 public:
  Query(Database& database, sqlite3_stmt* statement, std::string_view sql);
  Query(Query&& other) noexcept;
  ~Query();

  // Moves to the next row, and reads its first columns into `fields`. False after the last.
  template <typename... Fields>
  bool next(Fields&... fields) {
    if (!step()) return false;
    [[maybe_unused]] int column = 0;
    ((fields = get<Fields>(column++)), ...);
    return true;
  }
  // These two are for a query with one column.
  template <typename Value>
  std::optional<Value> first() {
    return step() ? get<std::optional<Value>>(0) : std::nullopt;
  }
  template <typename Value>
  std::vector<Value> all() {
    std::vector<Value> values;
    while (step()) values.push_back(get<Value>(0));
    return values;
  }

  template <typename Value>
  Value get(int column) const {
    if constexpr (Optional<Value>) {
      return is_null(column) ? Value() : Value(get<typename Value::value_type>(column));
    } else if constexpr (std::integral<Value> || std::same_as<Value, Duration>) {
      return static_cast<Value>(integer(column));
    } else if constexpr (std::same_as<Value, Time>) {
      return Time(get<Duration>(column));
    } else if constexpr (std::same_as<Value, double>) {
      return real(column);
    } else if constexpr (Text<Value>) {
      return Value(text(column));
    } else if constexpr (Worded<Value>) {
      if (const auto value = enum_named<Value>(text(column))) return *value;
      reject("the store holds the unknown word \"{}\"; it is damaged", text(column));
    } else if constexpr (std::same_as<Value, Json>) {
      return is_null(column) ? Value() : parse_json(text(column), "the store");
    } else {
      return is_null(column) ? Value() : parse_json(text(column), "the store").template get<Value>();
    }
  }

  // Copies the value.
  template <typename Value>
  void bind(const Value& value) {
    if constexpr (Optional<Value>) {
      value ? bind(*value) : bind_null();
    } else if constexpr (std::integral<Value>) {
      bind_integer(static_cast<int64_t>(value));
    } else if constexpr (std::same_as<Value, Duration>) {
      bind_integer(value.count());
    } else if constexpr (std::same_as<Value, Time>) {
      bind(value.time_since_epoch());
    } else if constexpr (std::same_as<Value, double>) {
      bind_real(value);
    } else if constexpr (std::same_as<Value, std::string> || std::same_as<Value, std::string_view>) {
      bind_text(value);
    } else if constexpr (Worded<Value>) {
      bind_text(name_of(value));
    } else {
      static_assert(std::is_class_v<Value> && !Text<Value>, "bind text as a string");
      bind_text(dump_json(value));
    }
  }

 private:
  bool step();
  bool is_null(int column) const;
  int64_t integer(int column) const;
  double real(int column) const;
  std::string_view text(int column) const;
  void bind_null();
  void bind_integer(int64_t value);
  void bind_real(double value);
  void bind_text(std::string_view value);

  Database& database_;
  sqlite3_stmt* statement_;
  std::string_view sql_;
  int bound_ = 0;
};

// For one thread at a time. Several processes may have the same file open.
class Database {
 public:
  explicit Database(const fs::path& file);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // `sql` must be a literal, or otherwise outlive the database: its compiled form is kept.
  template <typename... Values>
  Query query(std::string_view sql, const Values&... values) {
    Query result(*this, take_statement(sql), sql);
    (result.bind(values), ...);
    return result;
  }
  template <typename... Values>
  void execute(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
  }
  // `sql` selects the least text above the one that it is given. One seek for each; DISTINCT would read every entry.
  std::vector<std::string> distinct(std::string_view sql);
  // Several statements, with no values.
  void execute_script(const std::string& sql);
  void transaction(const std::function<void()>& work);

  int64_t last_id() const;
  const fs::path& file() const { return file_; }

 private:
  friend class Query;
  sqlite3_stmt* take_statement(std::string_view sql);
  [[noreturn]] void fail() const;

  fs::path file_;
  sqlite3* handle_ = nullptr;
  std::multimap<std::string_view, sqlite3_stmt*> idle_statements_;
};

// The verdict of the comparison of a row of `jobs`, for is_green; NULL if it has none. Only compared rows are read.
#define SHAKEDOWN_COMPARISON                                                                                  \
  " (SELECT CASE WHEN json_type(diff, '$.approval') = 'object' THEN 'equivalent' WHEN diff ->> 'verdict' IN " \
  "('same', 'equivalent', 'different') THEN diff ->> 'verdict' ELSE 'unknown' END FROM "                      \
  "jobs AS it INDEXED BY compared_jobs WHERE it.run = jobs.run AND it.id = jobs.id AND diff != '') "

// Whether the row `it` of `jobs` did badly, or measured a regression that its confirming runs never settled.
#define SHAKEDOWN_FOUND_FAULT                                                                                  \
  " (it.verdict IN ('failed', 'regressed') OR it.verdict IN ('infra', 'cancelled') AND EXISTS (SELECT 1 FROM " \
  "jobs AS side WHERE side.run = it.run AND side.parent = it.id AND side.purpose = 'confirmation')) "

// Whether a row of `jobs` was asked for by hand and cancelled before it found anything, or was skipped only for such
// jobs. That leaves its series as it stood.
#define SHAKEDOWN_WITHDRAWN                                                                                           \
  " (verdict IS NOT NULL AND verdict IN ('cancelled', 'skipped') AND "                                                \
  "(SELECT coalesce(options ->> 'origin', '') FROM runs WHERE runs.id = run) IN ('rerun', 'latest') AND NOT EXISTS (" \
  "WITH RECURSIVE causes(id) AS (SELECT jobs.id UNION SELECT need.value FROM causes JOIN jobs AS it USING (id), "     \
  "json_each(it.needs) AS need WHERE it.verdict = 'skipped') "                                                        \
  "SELECT 1 FROM causes JOIN jobs AS it USING (id) WHERE it.verdict = 'infra' OR" SHAKEDOWN_FOUND_FAULT ")) "

}  // namespace shakedown::store
