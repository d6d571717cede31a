#include "runner/host/roles/player.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "protocol/posix.h"
#include "runner/host/sockets.h"

namespace shakedown::runner {
namespace {

constexpr int64_t kNoLimitMs = std::numeric_limits<int64_t>::max() / 2;
// After another role's failure the launcher stops a service sooner than this, unless it is away.
constexpr int64_t kOutliveFailureMs = 10'000;

// Not at every turn of a wait: the requests may be on a network file system.
std::function<void()> at_times(std::function<void()> look) {
  constexpr int64_t kGapMs = 250;
  return [look = std::move(look), next = int64_t{0}]() mutable {
    if (steady_clock_ms() < next) return;
    next = steady_clock_ms() + kGapMs;
    look();
  };
}

}  // namespace

RolePlayer::RolePlayer(AttemptSpec& spec, int host, Supervisor& supervisor, Log& log, HostResult& result,
                       std::function<void()> look)
    : spec_(spec), host_(host), supervisor_(supervisor), log_(log), result_(result), look_(at_times(std::move(look))) {}

bool RolePlayer::meet(Variables& variables) {
  result_.role = part().name;
  RoleState own{RoleStage::met};
  if (is_first()) {
    own.port = part().port != 0 ? part().port : reserve_free_port(spec_.coordinator);
    own.coordinator_port = reserve_free_port(spec_.coordinator);
  }
  meeting_ = Meeting::join(spec_, host_, own);
  if (!await(
          [](const RoleTable& table) { return std::ranges::count(table, RoleStage::absent, &RoleState::stage) == 0; }))
    return false;
  const RoleTable table = meeting_->news().table;
  for (size_t role = 0; role < table.size(); ++role)
    variables[role_variable(spec_.cast.roles[role].name)] = table[role].endpoint();
  const RoleState& its = table[spec_.cast.role];
  variables["SHAKEDOWN_ROLE"] = part().name;
  variables["SHAKEDOWN_PORT"] = std::to_string(its.port);
  spec_.coordinator = its.address + ":" + std::to_string(its.coordinator_port);
  endpoint_ = its.endpoint();
  // The other roles would be served by that program, and this one would never be tested.
  if (!listens() || refuses_connections(endpoint_)) return true;
  end_as(RoleEnd::port_taken, "another program listens on " + endpoint_);
  return false;
}

bool RolePlayer::may_start(const RoleTable& table) const {
  for (size_t role = 0; role < table.size(); ++role) {
    const RolePart& other = spec_.cast.roles[role];
    const RoleStage wanted = std::ranges::count(part().needs, other.name) == 0 ? RoleStage::set_up
                             : other.service                                   ? RoleStage::ready
                                                                               : RoleStage::ended;
    if (table[role].stage < wanted) return false;
  }
  return true;
}

bool RolePlayer::await_turn() {
  meeting_->reach(RoleStage::set_up);
  if (!await([this](const RoleTable& table) { return may_start(table); })) return false;
  result_.setup_ms = wall_clock_ms() - result_.started_ms;
  return true;
}

void RolePlayer::note_start() {
  if (!part().service) return;
  is_restarted_ = std::exchange(started_ms_, steady_clock_ms()) != 0;
  unready_.emplace(is_first() ? part().ready : Readiness(), endpoint_);
  log_.show_to([this](std::string_view bytes) {
    if (unready_) unready_->read(bytes);
  });
  supervisor_.dismiss_when([this] { return tend_service(); });
}

std::string RolePlayer::lack() const {
  return (is_restarted_ ? "after it was started again: " : "") + unready_->lack();
}

bool RolePlayer::await(const std::function<bool(const RoleTable&)>& condition) {
  Meeting::News news;
  const auto is_decided = [&] {
    look_();
    news = meeting_->news();
    return any_failed(news.table) || !news.trouble.empty() || condition(news.table);
  };
  const bool asked_to_stop = !supervisor_.pause_until(is_decided, kNoLimitMs);
  if (!asked_to_stop && !any_failed(news.table) && condition(news.table)) return true;
  if (!asked_to_stop && !news.trouble.empty()) {
    end_as(RoleEnd::cut_off, news.trouble);
    return false;
  }
  if (!asked_to_stop) result_.stopped_by = any_failed(news.table) ? StoppedBy::engine : StoppedBy::timeout;
  end_as(RoleEnd::never_started, "not started, since the roles that it waits for did not get that far");
  return false;
}

bool RolePlayer::tend_service() {
  const int64_t now = steady_clock_ms();
  if (unready_ && unready_->lack().empty()) {
    unready_.reset();
    meeting_->reach(RoleStage::ready);
  }
  const Meeting::News news = meeting_->news();
  if (failure_heard_ms_ == 0 && any_failed(news.table)) failure_heard_ms_ = now;
  if (failure_heard_ms_ != 0) {
    if (now - failure_heard_ms_ >= kOutliveFailureMs) result_.stopped_by = StoppedBy::engine;
  } else if (!unready_ && work_is_done(spec_.cast.roles, news.table)) {
    // Its script may have outlived the server that it started.
    const bool is_gone = listens() && refuses_connections(endpoint_);
    end_as(is_gone ? RoleEnd::ended_early : RoleEnd::dismissed,
           is_gone ? "it no longer listened on " + endpoint_ + " when the other roles had ended" : "");
  } else if (!news.trouble.empty()) {
    end_as(RoleEnd::cut_off, news.trouble);
  } else if (unready_ && now - started_ms_ >= part().ready.timeout_ms) {
    end_as(RoleEnd::never_ready, lack());
    supervisor_.ask_for_stacks();
  }
  return result_.role_end != RoleEnd::as_usual;
}

// For a service that ended by itself, or was stopped from outside.
void RolePlayer::judge_service() {
  if (result_.stopped_by == StoppedBy::timeout && unready_) return end_as(RoleEnd::never_ready, lack());
  if (result_.stopped_by != StoppedBy::nobody) return;
  // A server often ends well once its peer has gone.
  if (result_.status == 0 && any_failed(meeting_->news().table)) return;
  end_as(RoleEnd::ended_early, unready_ ? "it ended before it was ready" : "it ended while other roles still ran");
}

void RolePlayer::finish() {
  if (!meeting_) return;
  log_.show_to(nullptr);
  if (part().service && started_ms_ != 0 && result_.role_end == RoleEnd::as_usual) judge_service();
  meeting_->reach(result_.ended_well() ? RoleStage::ended : RoleStage::failed);
}

void RolePlayer::linger() {
  constexpr int64_t kLastWordMs = 1000;
  if (!meeting_) return;
  const auto may_go = [this] {
    look_();
    const Meeting::News news = meeting_->news();
    return supervisor_.was_asked_to_stop() || !news.trouble.empty() || (news.delivered && !news.conducts);
  };
  // A host that has failed must be seen to, since the launcher then stops the rest.
  supervisor_.pause_until(may_go, result_.ended_well() ? kNoLimitMs : kLastWordMs);
}

void RolePlayer::end_as(RoleEnd end, std::string trouble) {
  result_.role_end = end;
  result_.role_trouble = std::move(trouble);
}

}  // namespace shakedown::runner
