// Requests and responses as handlers see them, free of any HTTP library.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/json_fwd.h"

namespace shakedown::service::http {

using Fields = std::map<std::string, std::string, std::less<>>;

// Thrown by a handler to answer with this status. An InputError answers 400, and any other exception 500.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

struct Request {
  std::string method;
  std::string path;  // as it was sent, without the query
  Fields parts;      // the route's {names}, decoded
  Fields query;      // decoded; of a repeated name, the last
  Fields headers;    // by lower-case name
  std::string body;

  // These three give "" for what is absent.
  std::string_view part(std::string_view name) const;
  std::string_view parameter(std::string_view name) const;
  std::string_view header(std::string_view name) const;
  // A part that is a positive number; anything else is a 404.
  int64_t id(std::string_view name) const;
  // The body as a JSON object, empty if there is no body; anything else is a 400.
  Json json() const;
};

// Sent piece by piece, so that its size costs no memory.
struct FileRange {
  std::shared_ptr<const Fd> file;
  uint64_t offset = 0;
  uint64_t length = 0;
};

struct Response {
  int status = 200;
  std::string type;  // Content-Type
  std::string body;
  // By lower-case name. The server adds nosniff, no-store and a Content-Security-Policy that allows nothing at all,
  // each unless it is here.
  Fields headers;
  std::optional<FileRange> file;  // in place of `body`
};

Response json_response(const Json& json, int status = 200);
// {"error": message}
Response error_response(int status, std::string_view message);
// The open, regular file, or the part of it that the request's Range header asks for (206, or 416).
Response file_response(const Request& request, Fd file, std::string type);
// For the exception that is being handled.
Response response_to_exception();

// Sets `path` and `query` from "/a/b?c=d". False if it is malformed.
bool set_target(Request& request, std::string_view target);

}  // namespace shakedown::service::http
