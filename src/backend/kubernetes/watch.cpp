#include "backend/kubernetes/watch.h"

#include <fmt/core.h>

#include "backend/kubernetes/api.h"
#include "backend/kubernetes/objects.h"
#include "base/json.h"
#include "base/url.h"

namespace shakedown::backend::kubernetes {

using namespace std::chrono_literals;

Duration pause_after(int failures) { return std::min<Duration>(125ms * (1 << std::min(failures, 10)), 5s); }

Watch::Watch(Loop& loop, Sockets& sockets, std::string path, const std::string& selector, Listener listener)
    : loop_(loop),
      sockets_(sockets),
      query_(std::move(path) + "?labelSelector=" + url_encoded(selector)),
      listener_(std::move(listener)) {
  list("");
}

void Watch::list(const std::string& page) {
  if (page.empty()) listed_.clear();
  connection_ = sockets_.request({.path = query_ + "&limit=250&continue=" + url_encoded(page)},
                                 [this](const Reply& reply) { take_page(reply); });
}

void Watch::take_page(const Reply& reply) {
  const Json page = parse_object(reply.body);
  version_ = text_at(page, "metadata.resourceVersion");
  if (!reply.ok() || version_.empty()) return start_over(reply);
  for (const Json& object : part_at(page, "items")) {
    known_.insert(*listed_.insert(text_at(object, "metadata.uid")).first);
    listener_.changed(object);
  }
  if (const std::string next = text_at(page, "metadata.continue"); !next.empty()) return list(next);
  for (const std::string& uid : known_) {
    if (!listed_.contains(uid)) listener_.removed(uid);
  }
  known_ = std::exchange(listed_, {});
  current_since_ = loop_.now();
  forbidden_ = false;
  follow();
}

// The server ends each watch after a while, so that a connection which has died silently is noticed.
void Watch::follow() {
  static constexpr auto kSpell = 120s;
  line_.clear();
  const auto ended = [this, began = loop_.now()](const Reply& reply) {
    // A gateway may cut it sooner. Nothing is missed by going on, and if the server is gone, that fails at once.
    const bool lasted = loop_.now() - began > 2s;
    if (lasted) failures_ = 0;
    lasted && (reply.ok() || (reply.status == 0 && reply.body != kNoAnswer)) ? follow() : start_over(reply);
  };
  connection_ =
      sockets_.request({.path = fmt::format("{}&watch=1&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                                            query_, kSpell.count(), url_encoded(version_)),
                        .patience = kSpell + 15s},
                       ended, [this](std::string_view bytes) { take_bytes(bytes); });
}

void Watch::take_bytes(std::string_view bytes) {
  for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1)) {
    const Json change = parse_object(line_.append(bytes.substr(0, end)));
    line_.clear();
    const std::string type = text_at(change, "type");
    const Json& object = part_at(change, "object");
    if (type.empty() || type == "ERROR") return start_over({0, text_at(object, "message")});
    version_ = text_at(object, "metadata.resourceVersion");
    if (type == "BOOKMARK") continue;
    const std::string uid = text_at(object, "metadata.uid");
    known_.insert(uid);
    listener_.changed(object);
    if (type != "DELETED") continue;
    known_.erase(uid);
    listener_.removed(uid);
  }
  line_ += bytes;
}

void Watch::start_over(const Reply& reply) {
  // A server that has just started refuses everyone until it has read its rules, so a refusal is not final either.
  forbidden_ = reply.status == 403;
  last_error_ = reason_of(reply);
  current_since_.reset();
  connection_.reset();
  ++failures_;
  pause_ = loop_.after(forbidden_ && failures_ > 10 ? 1min : pause_after(failures_), [this] { list(""); });
}

}  // namespace shakedown::backend::kubernetes
