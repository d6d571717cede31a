#include "store/database.h"

#include <sqlite3.h>

#include <cmath>
#include <system_error>

namespace shakedown::store {

Query::Query(Database& database, sqlite3_stmt* statement, std::string_view sql)
    : database_(database), statement_(statement), sql_(sql) {}

Query::Query(Query&& other) noexcept
    : database_(other.database_),
      statement_(std::exchange(other.statement_, nullptr)),
      sql_(other.sql_),
      bound_(other.bound_) {}

Query::~Query() {
  if (statement_ == nullptr) return;
  sqlite3_reset(statement_);
  database_.idle_statements_.emplace(sql_, statement_);
}

bool Query::step() {
  const int code = sqlite3_step(statement_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.fail();
  return code == SQLITE_ROW;
}

bool Query::is_null(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
int64_t Query::integer(int column) const { return sqlite3_column_int64(statement_, column); }
double Query::real(int column) const { return is_null(column) ? NAN : sqlite3_column_double(statement_, column); }

std::string_view Query::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Query::bind_null() { sqlite3_bind_null(statement_, ++bound_); }
void Query::bind_integer(int64_t value) { sqlite3_bind_int64(statement_, ++bound_, value); }
void Query::bind_real(double value) { sqlite3_bind_double(statement_, ++bound_, value); }

void Query::bind_text(std::string_view value) {
  const char* bytes = value.empty() ? "" : std::to_address(value.begin());
  if (sqlite3_bind_text64(statement_, ++bound_, bytes, value.size(), SQLITE_TRANSIENT, SQLITE_UTF8) != SQLITE_OK)
    database_.fail();
}

Database::Database(const fs::path& file) : file_(file) {
  constexpr int kWaitForOthersMs = 120'000;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  if (sqlite3_open_v2(file.c_str(), &handle_, flags, nullptr) != SQLITE_OK) {
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> close_afterwards(handle_, sqlite3_close);
    fail();
  }
  sqlite3_busy_timeout(handle_, kWaitForOthersMs);
}

Database::~Database() {
  for (const auto& [sql, statement] : idle_statements_) sqlite3_finalize(statement);
  sqlite3_close(handle_);
}

sqlite3_stmt* Database::take_statement(std::string_view sql) {
  if (const auto idle = idle_statements_.extract(sql)) return idle.mapped();
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_, sql.data(), static_cast<int>(sql.size()), &statement, nullptr) != SQLITE_OK) fail();
  return statement;
}

std::vector<std::string> Database::distinct(std::string_view sql) {
  std::vector<std::string> all;
  for (std::string last; query(sql, last).next(last);) all.push_back(last);
  return all;
}

void Database::execute_script(const std::string& sql) {
  if (sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

void Database::transaction(const std::function<void()>& work) {
  if (sqlite3_get_autocommit(handle_) == 0) return work();
  execute("BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_, "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

int64_t Database::last_id() const { return sqlite3_last_insert_rowid(handle_); }

void Database::fail() const {
  const int code = sqlite3_errcode(handle_);
  const std::string_view reason = sqlite3_errmsg(handle_);
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT) {
    reject("{}: {}; restore the store from a copy, or move it away to start a new one", file_.native(), reason);
  }
  if (code == SQLITE_FULL) throw_errno("write the store", file_.native(), ENOSPC);
  if (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
    std::error_code ignored;
    const bool full = fs::space(file_.parent_path(), ignored).available < (1 << 16);
    const int error = full ? ENOSPC : sqlite3_system_errno(handle_);
    if (error != 0) throw_errno("use the store", file_.native(), error);
  }
  throw SystemError(fmt::format("cannot use the store {}: {}", file_.native(), reason));
}

}  // namespace shakedown::store
