#include "backend/kubernetes/link.h"

#include <algorithm>
#include <ranges>

#include "backend/failures.h"
#include "backend/host_runner.h"
#include "backend/kubernetes/api.h"
#include "backend/kubernetes/pod.h"
#include "backend/kubernetes/startup.h"
#include "backend/kubernetes/watch.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "protocol/places.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;
using protocol::Say;
using protocol::Stage;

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

Link::Link(Loop& loop, Dial dial, const Launch& launch, int host, std::string pod, Callback changed)
    : loop_(loop),
      dial_(std::move(dial)),
      launch_(launch),
      host_(host),
      pod_(std::move(pod)),
      changed_(std::move(changed)),
      heard_(loop.now()) {}

void Link::tend() {
  const Time now = loop_.now();
  if (!connection_) {
    if (now >= due_ && refusal_.empty()) connect();
  } else if (now - active_ > (framed_ ? connection_->longest_silence() : 3min)) {
    drop("the pod has fallen silent");
  } else if (now - pinged_ >= std::min<Duration>(5s, waits_of(launch_.job).shortest() / 4)) {
    pinged_ = now;
    say(Say::ping);
  }
}

void Link::see_off() {
  pod_ended_ = pod_ended_.value_or(loop_.now());
  if (connection_ && loop_.now() - std::max(active_, *pod_ended_) > 10s) drop("the pod has ended");
}

void Link::connect() {
  active_ = loop_.now();
  const auto ended = [this](const Reply& reply) {
    constexpr int kRefusalsThatCount = 8;
    // A shell's status for a program that is missing or cannot run, as the API server and as kubectl give it.
    const auto exited_with = [&](int status) {
      return contains(complaints_, fmt::format(R"("message":"{}")", status)) ||
             contains(reply.body, fmt::format("terminated with exit code {}", status));
    };
    // 400: a gateway that carries no streams, or an admission webhook.
    const bool refused = (reply.status == 403 || reply.status == 400) && generation_ == 0;
    const std::string why = complaints_.empty() ? reason_of(reply) : printable_line(split_lines(complaints_).at(0));
    if (exited_with(126) || exited_with(127) || (refused && failures_ >= kRefusalsThatCount)) refusal_ = why;
    drop(why);
  };
  connection_ = dial_(pod_, [this](std::string_view message) { on_message(message); }, ended);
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
  due_ = loop_.now() + pause_after(++failures_);
  changed_();
}

void Link::send(std::string bytes) { connection_->send(std::make_shared<const std::string>(std::move(bytes))); }

void Link::say(Say kind, std::string_view name, std::string_view data) {
  if (framed_) send(protocol::frame(kind, name, data));
}

void Link::deliver(const Parcel& parcel) {
  if (stage_ != Stage::empty || std::exchange(delivered_, true)) return;
  for (const auto& part : {parcel.source, parcel.secrets, parcel.rest}) connection_->send(part);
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
  if (frame.kind == Say::alias && stays_inside(frame.name)) collection_->aliases.emplace_back(frame.name, frame.data);
  if (collection_->awaited.empty()) return;
  if (frame.kind == Say::file) {
    const std::string& name = collection_->awaited.front();
    arrival_ = Arrival{collection_->to / name, collection_->listed[name]};
    files_.begin(arrival_->file, frame.data);
  } else if (frame.kind == Say::bytes && arrival_) {
    files_.append(frame.data);
    arrival_->size += std::ssize(frame.data);
  }
}

void Link::on_stage(const protocol::Frame& frame) {
  if (!stage_) ++generation_;
  failures_ = 0;
  last_stage_ = stage_ = static_cast<Stage>(frame.name[0]);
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
  Collection& collection = *collection_;
  if (std::exchange(collection.fetching, true)) {
    note_loss(files_.finish());
    arrival_.reset();
    collection.awaited.pop_front();
  } else {
    follow_aliases();
    const auto names = std::views::keys(collection.listed);
    try {
      if (collection.kind == JobFolder::shared) note_earlier_copies(launch_, {names.begin(), names.end()});
    } catch (const std::runtime_error& trouble) {
      note_loss(trouble.what());
    }
    request_files(choose_files({names.begin(), names.end()}, launch_.job.checks.collect, collection.kind));
  }
  if (collection.awaited.empty()) finish_collection();
}

// The pod lists each folder once. Where that was below an excluded one, a link from outside still brings it back.
void Link::follow_aliases() {
  const auto is_excluded = [this](const std::string& folder) {
    const std::string path = folder + "/";
    for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      if (is_folder_excluded(path.substr(0, end), launch_.job.checks.collect)) return true;
    }
    return false;
  };
  auto& listed = collection_->listed;
  for (const auto& [link, folder] : collection_->aliases) {
    if (folder.empty() || !is_excluded(folder) || is_excluded(link)) continue;
    std::map<std::string, std::string> renamed;
    for (auto at = listed.lower_bound(folder + "/"); at != listed.end() && at->first.starts_with(folder + "/");) {
      renamed[link + at->first.substr(folder.size())] = at->second;
      at = listed.erase(at);
    }
    listed.merge(renamed);
  }
}

void Link::request_files(std::vector<std::string> names) {
  Collection& collection = *collection_;
  const auto was_cut = [&](const std::string& name) {
    return arrival_ && arrival_->file == collection.to / name && arrival_->listed == collection.listed[name];
  };
  std::string requests;
  if (const auto cut = std::ranges::find_if(names, was_cut); arrival_ && cut != names.end()) {
    requests = protocol::frame(Say::fetch, collection.from + "/" + *cut, std::to_string(arrival_->size));
    collection.awaited.push_back(*cut);
    names.erase(cut);
  } else {
    note_loss(files_.finish());
    arrival_.reset();
  }
  for (std::string& name : names) {
    if (is_here_already(collection.to / name, collection.listed[name])) continue;
    requests += protocol::frame(Say::fetch, collection.from + "/" + name);
    collection.awaited.push_back(std::move(name));
  }
  if (!requests.empty()) send(std::move(requests));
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
