#include "backend/kubernetes/link.h"

#include <algorithm>
#include <ranges>

#include "backend/failures.h"
#include "backend/host_runner.h"
#include "backend/kubernetes/manifest.h"
#include "backend/kubernetes/watch.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "base/url.h"
#include "protocol/places.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;
using protocol::Say;
using protocol::Stage;

// The first byte of each message of Kubernetes' exec protocol.
constexpr char kStandardInput = 0;
constexpr char kStandardOutput = 1;

// Nothing is sent between the agent's last byte and "ready", since `head` may read more than it prints.
constexpr const char* kDeliveryScript = R"sh(set -e; cd "$0"
if [ ! -x agent ]; then
  echo "need $(uname -m)"; read -r size; head -c "$size" >"agent.$$"
  [ $(wc -c <"agent.$$") -eq "$size" ]; chmod +x "agent.$$"; mv "agent.$$" agent
  if read -r sleeper <waiting; then kill "$sleeper" || :; fi
fi
echo ready; exec ./agent link "$0")sh";

bool stays_inside(std::string_view name) {
  return !contains(name, std::string_view("\0", 1)) &&
         std::ranges::none_of(split(name, '/'), [](std::string_view part) { return part.empty() || part == ".."; });
}

// `details` are "SIZE MODIFIED_MS".
bool is_here_already(const fs::path& file, const std::string& details) {
  std::error_code missing;
  const auto size = fs::file_size(file, missing);
  const auto modified = std::chrono::file_clock::to_sys(fs::last_write_time(file, missing));
  return !missing && details == fmt::format("{} {}", size, modified.time_since_epoch() / 1ms);
}

}  // namespace

std::string loss_name(int host) { return fmt::format("host-{}.uncollected", host); }

Link::Link(Loop& loop, Api& api, const Launch& launch, int host, std::string pod, Callback changed)
    : loop_(loop),
      api_(api),
      launch_(launch),
      host_(host),
      pod_(std::move(pod)),
      changed_(std::move(changed)),
      heard_(loop.now()) {}

void Link::tend() {
  const Time now = loop_.now();
  if (!connection_) {
    if (now >= due_ && refusal_.empty()) connect();
  } else if (now - active_ > (framed_ ? 45s : 3min)) {
    drop("the pod has fallen silent");
  } else if (now - pinged_ >= std::min<Duration>(5s, keep_of(launch_.job) / 4)) {
    pinged_ = now;
    say(Say::ping);
  }
}

void Link::connect() {
  active_ = loop_.now();
  const std::string path = fmt::format(
      "{}/{}/exec?container={}&stdin=true&stdout=true&stderr=true&command=/bin/sh&command=-c&command={}&command={}",
      api_.path("pods"), pod_, kMainContainer, url_encoded(kDeliveryScript), kPodFolder);
  const auto ended = [this](const Reply& reply) {
    constexpr int kRefusalsThatCount = 8;
    // A shell's status for a program that is missing or cannot run.
    const bool unfit = contains(complaints_, "\"message\":\"127\"") || contains(complaints_, "\"message\":\"126\"");
    const std::string why = complaints_.empty() ? reason_of(reply) : printable_line(split_lines(complaints_).at(0));
    if (unfit || (reply.status == 403 && generation_ == 0 && failures_ >= kRefusalsThatCount)) refusal_ = why;
    drop(why);
  };
  connection_ = api_.sockets().websocket(
      path, "v4.channel.k8s.io", [this](std::string_view message) { on_message(message); }, ended);
}

void Link::drop(std::string why) {
  last_error_ = std::move(why);
  connection_.reset();
  framed_ = delivered_ = false;
  greeting_.clear();
  complaints_.clear();
  reader_ = {};
  stage_.reset();
  collection_.reset();
  files_.finish();
  due_ = loop_.now() + pause_after(++failures_);
  changed_();
}

void Link::send(std::string bytes) {
  connection_->send(kStandardInput, std::make_shared<const std::string>(std::move(bytes)));
}

void Link::say(Say kind, std::string_view name, std::string_view data) {
  if (framed_) send(protocol::frame(kind, name, data));
}

void Link::deliver(const Parcel& parcel) {
  if (stage_ != Stage::empty || std::exchange(delivered_, true)) return;
  connection_->send(kStandardInput, parcel.source);
  connection_->send(kStandardInput, parcel.rest);
}

void Link::on_message(std::string_view message) {
  constexpr size_t kLongestComplaint = 4096;
  if (message.empty()) return;
  if (message[0] != kStandardOutput) {
    if (complaints_.size() < kLongestComplaint) complaints_ += message.substr(1);
    return;
  }
  active_ = loop_.now();
  message.remove_prefix(1);
  while (!framed_ && !message.empty()) {
    const size_t end = message.find('\n');
    greeting_ += message.substr(0, end);
    if (end == std::string_view::npos) return;
    message.remove_prefix(end + 1);
    on_greeting(std::exchange(greeting_, ""));
    if (!connection_) return;
  }
  reader_.feed(message);
  while (const auto frame = reader_.next()) {
    heard_ = active_;
    try {
      on_frame(*frame);
    } catch (const std::runtime_error& error) {
      note_loss(error.what());
      saved_ = true;
      changed_();
    }
  }
  if (reader_.damaged()) drop("the stream from the pod was damaged");
}

void Link::on_greeting(std::string_view line) {
  if (line == "ready") {
    framed_ = true;
    return say(Say::hello, "", std::to_string(log_size(launch_, host_)));
  }
  if (!line.starts_with("need ")) return;
  const std::string_view program = runner_program(line.substr(5));
  if (!program.empty()) return send(fmt::format("{}\n{}", program.size(), program));
  refusal_ = fmt::format("this build of Shakedown has no host runner for \"{}\"", printable_line(line.substr(5)));
  drop(refusal_);
}

void Link::on_frame(const protocol::Frame& frame) {
  if (frame.kind == Say::stage) return on_stage(frame);
  if (frame.kind == Say::log)
    return note_loss(try_attempt_files([&] { append_file(launch_.folder / protocol::log_name(host_), frame.data); }));
  if (!collection_) return;
  if (frame.kind == Say::answered) return on_answered(frame.data);
  if (frame.kind == Say::entry && stays_inside(frame.name)) collection_->listed[frame.name] = frame.data;
  if (collection_->awaited.empty()) return;
  if (frame.kind == Say::file) files_.begin(collection_->to / collection_->awaited.front(), frame.data);
  if (frame.kind == Say::bytes) files_.append(frame.data);
}

void Link::on_stage(const protocol::Frame& frame) {
  if (!stage_) ++generation_;
  failures_ = 0;
  stage_ = static_cast<Stage>(frame.name[0]);
  detail_ = frame.data;
  if (stage_ == Stage::ended && !saved_) {
    const std::string name = protocol::output_name(host_);
    collect({JobFolder::output, fmt::format("{}/{}/{}", kPodFolder, protocol::kPodAttemptFolder, name),
             launch_.folder / name});
  }
  changed_();
}

void Link::collect_shared(const std::string& folder) {
  if (stage_ && !collection_ && !shared_saved_) collect({JobFolder::shared, folder, launch_.shared});
}

void Link::collect(Collection collection) {
  collection_ = std::move(collection);
  files_.make_folder(collection_->to);
  say(Say::list, collection_->from);
}

void Link::on_answered(const std::string& error) {
  note_loss(error);
  note_loss(files_.finish());
  Collection& collection = *collection_;
  if (std::exchange(collection.fetching, true)) {
    collection.awaited.pop_front();
  } else {
    const auto names = std::views::keys(collection.listed);
    try {
      if (collection.kind == JobFolder::shared) note_earlier_copies(launch_, {names.begin(), names.end()});
    } catch (const std::runtime_error& trouble) {
      note_loss(trouble.what());
    }
    std::string requests;
    for (std::string& name : choose_files({names.begin(), names.end()}, launch_.job.checks.collect, collection.kind)) {
      if (is_here_already(collection.to / name, collection.listed[name])) continue;
      requests += protocol::frame(Say::fetch, collection.from + "/" + name);
      collection.awaited.push_back(std::move(name));
    }
    if (!requests.empty()) send(std::move(requests));
  }
  if (collection.awaited.empty()) finish_collection();
}

void Link::finish_collection() {
  const bool shared = collection_->kind == JobFolder::shared;
  collection_.reset();
  // First, or a later owner would take the result for a sign that all is here.
  note_loss(try_attempt_files([&] {
    if (!shared && !loss_.empty()) write_file(launch_.folder / loss_name(host_), loss_);
    if (!shared && !detail_.empty()) write_file(launch_.folder / protocol::result_name(host_), detail_);
  }));
  (shared ? shared_saved_ : saved_) = true;
  say(Say::collected);
  changed_();
}

void Link::note_loss(const std::string& error) {
  if (loss_.empty()) loss_ = error;
}

}  // namespace shakedown::backend::kubernetes
