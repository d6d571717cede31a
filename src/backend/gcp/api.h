// Calls to Google Cloud, with gcloud's login. Every member blocks, and any thread may call it.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "backend/gcp/answer.h"
#include "base/time.h"

namespace shakedown::backend::gcp {

enum class Service { tpu, compute, resource_manager };

struct Request {
  std::string method;
  Service service = Service::tpu;
  std::string path;  // below the API's version, with any query
  Json body;
};

std::string url_of(const Request& request);

// For the commands that have no later turn: asks a few times while the trouble is a passing one.
template <typename AnswerOf = std::identity>
auto patiently(const auto& ask, AnswerOf answer_of = {}) {
  for (Duration pause(250);; pause *= 2) {
    auto result = ask();
    if (std::invoke(answer_of, result).outcome != CallResult::passing || pause >= std::chrono::seconds(2))
      return result;
    std::this_thread::sleep_for(pause);
  }
}

class Api {
 public:
  // Throws an InputError if there is no login.
  std::string token();
  Answer call(const Request& request);
  Answer call_patiently(const Request& request) {
    return patiently([&] { return call(request); });
  }

 private:
  Answer call_once(const Request& request);

  std::mutex mutex_;
  std::string token_;
  Time token_time_;
};

}  // namespace shakedown::backend::gcp
