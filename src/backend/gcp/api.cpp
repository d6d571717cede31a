#include "backend/gcp/api.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/escape.h"
#include "base/http_client.h"
#include "base/process.h"
#include "base/text.h"
#include "base/unicode.h"

namespace shakedown::backend::gcp {
namespace {

std::string endpoint(const char* api, const char* usual) {
  const std::string given = get_env(std::string("CLOUDSDK_API_ENDPOINT_OVERRIDES_") + api).value_or("");
  if (given.empty()) return usual;
  return given.ends_with('/') ? given : given + "/";
}

std::string checked_token(std::string_view bytes, std::string_view source) {
  std::string text(trim(decode_text(bytes)));
  if (text.empty() || !std::ranges::all_of(text, [](unsigned char letter) { return std::isgraph(letter) != 0; }))
    reject("{} does not hold an access token, which is one word; see `gcloud auth print-access-token`", source);
  return text;
}

}  // namespace

std::string url_of(const Request& request) {
  if (request.service == Service::tpu) return endpoint("TPU", "https://tpu.googleapis.com/") + "v2/" + request.path;
  if (request.service == Service::compute)
    return endpoint("COMPUTE", "https://compute.googleapis.com/compute/v1/") + request.path;
  return endpoint("CLOUDRESOURCEMANAGER", "https://cloudresourcemanager.googleapis.com/") + "v1/" + request.path;
}

std::string Api::token() {
  if (const std::string given = get_env("CLOUDSDK_AUTH_ACCESS_TOKEN").value_or(""); !given.empty())
    return checked_token(given, "CLOUDSDK_AUTH_ACCESS_TOKEN");
  if (const std::string file = get_env("CLOUDSDK_AUTH_ACCESS_TOKEN_FILE").value_or(""); !file.empty())
    return checked_token(read_file(file), file);
  const std::scoped_lock lock(mutex_);
  if (!token_.empty() && current_time() - token_time_ < std::chrono::minutes(3)) return token_;
  if (!find_program("gcloud")) reject("gcloud is not on PATH; install it, or set CLOUDSDK_AUTH_ACCESS_TOKEN");
  const ProgramResult printed =
      run_program({{"gcloud", "auth", "print-access-token", "--quiet"}}, {.timeout = std::chrono::minutes(1)});
  if (!printed.ok()) reject("gcloud has no login: {}; run `gcloud auth login`", printable_line(trim(printed.err)));
  token_time_ = current_time();
  return token_ = checked_token(printed.out, "gcloud's output");
}

Answer Api::call_once(const Request& request) {
  try {
    const HttpReply reply =
        call_http({.method = request.method,
                   .url = url_of(request),
                   .headers = {"Authorization: Bearer " + token(), "Content-Type: application/json"},
                   .body = request.body.is_null() ? "" : dump_json(request.body),
                   .timeout = std::chrono::minutes(1)});
    return reply.status == 0 ? Answer{CallResult::passing, reply.error} : read_answer(reply.status, reply.body);
  } catch (const std::runtime_error& error) {
    // Renewing a login needs the network too.
    return {CallResult::passing, error.what()};
  }
}

Answer Api::call(const Request& request) {
  Answer answer = call_once(request);
  if (answer.outcome != CallResult::denied) return answer;
  {
    // gcloud hands out a token that it has kept, which may have expired since.
    const std::scoped_lock lock(mutex_);
    if (std::exchange(token_, {}).empty()) return answer;
  }
  return call_once(request);
}

}  // namespace shakedown::backend::gcp
