#include "backend/kubernetes/attempt.h"

#include <algorithm>

#include "backend/failures.h"
#include "backend/kubernetes/office.h"
#include "backend/kubernetes/startup.h"
#include "backend/kubernetes/sweep.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;
using protocol::Stage;

constexpr Duration kLongestOutage = 30min;
constexpr Duration kLongestOutageWhenStopping = 3min;

// An address needs no DNS, whose first look-up of a new pod can fail. Pods on the hosts' network share their ports.
std::string coordinator_of(const Pod& first, const std::string& resource) {
  const auto port = 20'000 + std::stoul(sha256_hex(resource).substr(0, 6), nullptr, 16) % 10'000;
  return contains(first.address, ":") ? fmt::format("[{}]:{}", first.address, port)
                                      : fmt::format("{}:{}", first.address, port);
}

bool is_over_quota(const Reply& reply) { return reply.status == 403 && contains(reply.body, "exceeded quota"); }

Trouble out_of_reach(std::string why) {
  return {Cause::network, "The cluster's API server did not answer.", std::move(why)};
}

std::optional<Trouble> why_not_started(const Sighting& seen, std::deque<Host>& hosts) {
  if (!std::ranges::all_of(hosts, [](Host& host) { return host.link() != nullptr; })) return reason_for_waiting(seen);
  for (Host& host : hosts) {
    const std::string pod = "pod " + host.pod()->name;
    if (host.is_at(Stage::preparing)) {
      return Trouble{Cause::capacity, "Raise `queue_timeout`, or give the target a `cache`.",
                     pod + " was still installing the stack"};
    }
    if (!host.is_in_contact() && !host.link()->last_error().empty()) {
      return Trouble{Cause::network, kOutOfEarshot, pod + ": " + host.link()->last_error()};
    }
  }
  return std::nullopt;
}

std::string what_the_pods_do(std::deque<Host>& hosts) {
  for (Host& host : hosts) {
    if (host.link() != nullptr && !host.link()->last_stage() && !host.link()->last_error().empty())
      return fmt::format("pod {} cannot be reached: {}", host.pod()->name, host.link()->last_error());
  }
  const auto installing =
      std::ranges::count_if(hosts, [](const Host& host) { return host.has_reached(Stage::preparing); });
  return installing > 0 ? "installing the stack in " + count_of(installing, "pod") : "sending the job to its pods";
}

}  // namespace

Attempt::Attempt(Site& site, const Launch& launch, Observer& observer)
    : site_(site),
      loop_(site.context.loop),
      launch_(launch),
      resource_(launch.resource),
      observer_(observer),
      handle_(Handle::parse(launch.handle)),
      in_reach_(loop_.now()) {
  const Dial dial = [this](const std::string& pod, OnBytes on_message, OnReply on_end) {
    return opened_.post != nullptr
               ? opened_.post->connect(launch_.resource, pod, std::move(on_message), std::move(on_end))
               : site_.api.exec(pod, delivery_command(), std::move(on_message), std::move(on_end));
  };
  for (int host = 0; host < launch.job.where.total_hosts(); ++host)
    hosts_.emplace_back(site, launch, host, dial, [this] { wake(); });
  wake();
}

Attempt::~Attempt() {
  if (cluster_ != nullptr) cluster_->forget(resource_);
}

void Attempt::stop(Stop how) {
  stopping_ = true;
  for (Host& host : hosts_) host.signal(how == Stop::with_stack_dumps ? protocol::kDumpSignal : protocol::kStopSignal);
  wake();
}

std::vector<std::string> Attempt::stranded_pods() const {
  std::vector<std::string> names;
  for (const Host& host : hosts_) {
    if (!host.is_lost() || host.pod() == nullptr || host.pod()->gone) continue;
    const auto trouble = host.trouble();
    if (trouble && trouble->cause == Cause::node_lost) names.push_back(host.pod()->name);
  }
  return names;
}

// News that comes together is dealt with together.
void Attempt::wake() {
  if (step_ == Step::ended || std::exchange(awake_, true)) return;
  next_ = loop_.after(Duration(std::ssize(hosts_) / 16), [this] { advance(); });
}

void Attempt::advance() {
  awake_ = false;
  next_ = loop_.after(1s, [this] { advance(); });
  if (busy_) return;
  if (step_ == Step::opening) return open();
  if (cluster_->current_since()) in_reach_ = loop_.now();
  if (loop_.now() - in_reach_ > (stopping_ ? kLongestOutageWhenStopping : kLongestOutage) &&
      std::ranges::none_of(hosts_, &Host::was_heard_lately)) {
    return end(out_of_reach(cluster_->last_error()));
  }
  step_ == Step::submitting ? submit() : review_hosts();
  if (step_ == Step::waiting) wait_for_pods();
  if (step_ == Step::submitting || step_ == Step::waiting) tell_why_it_waits();
  if (step_ == Step::running) supervise();
  if (step_ == Step::collecting) collect_shared();
}

void Attempt::open() {
  busy_ = true;
  const auto work = [this]() -> std::optional<Trouble> {
    try {
      site_.api.open();
      opened_.kind = handle_.kind ? *handle_.kind : site_.kind();
      opened_.marks = site_.marks_in_cluster(launch_.job);
    } catch (const std::runtime_error& error) {
      return out_of_reach(error.what());
    }
    try {
      opened_.shared = shared_in_pods(launch_.job, site_.context.home, launch_.shared);
      note_shared_folder(site_, opened_.shared);
      if (!handle_.started) note_bucket(opened_.shared, launch_);
      if (!handle_.started) opened_.parcel = site_.packer.pack(launch_);
    } catch (const std::runtime_error& error) {
      return Trouble{Cause::bad_config, "The job could not be packed for its pods.", error.what()};
    }
    try {
      if (!site_.uses_exec())
        opened_.post = &post_parcel(site_, launch_, handle_.kind.has_value(), opened_.parcel, opened_.marks);
    } catch (const std::runtime_error& error) {
      return Trouble{Cause::storage, "The job could not be put into the target's `shared`.", error.what()};
    }
    return std::nullopt;
  };
  offload_result(loop_, work, [this](const std::optional<Trouble>& trouble) {
    busy_ = false;
    if (trouble) {
      if (trouble->cause != Cause::network || stopping_ || loop_.now() - in_reach_ > kLongestOutage)
        return end(trouble);
      if (!handle_.started && std::exchange(waiting_for_, trouble->text) != trouble->text)
        observer_.on_waiting(waiting_for_);
      return;
    }
    cluster_ = &site_.cluster(opened_.kind, opened_.marks.owner);
    seen_ = &cluster_->follow(launch_.resource, [this] { wake(); });
    step_ = handle_.started ? Step::running : Step::submitting;
    wake();
  });
}

// A workload that never started may be created again: the second time finds it there, or finds it expired.
void Attempt::submit() {
  if (stopping_ && !(errand_ && errand_->in_flight())) {
    if (!errand_) return end();
    const Reply& last = errand_->last_reply();
    return end(is_over_quota(last) ? Trouble{Cause::capacity, "The namespace's quota was used up.", reason_of(last)}
                                   : out_of_reach(reason_of(last)));
  }
  const bool needs_nodes = !launch_.avoid.empty() && cluster_->nodes() == nullptr && !cluster_->hides_nodes();
  if (errand_ || needs_nodes) return;
  try {
    const Json workload = render(launch_, opened_.marks, opened_.kind, cluster_->nodes());
    errand_ = std::make_unique<Errand>(
        site_, Request{"POST", site_.api.path(opened_.kind) + "?fieldValidation=Strict", dump_json(workload)},
        kLongestOutage, [this](const Reply& reply) { on_created(reply); }, std::not_fn(is_over_quota));
  } catch (const InputError& error) {
    end(Trouble{Cause::bad_config, "The job's manifest could not be made.", error.what()});
  }
}

void Attempt::on_created(const Reply& reply) {
  if (is_passing(reply)) return end(out_of_reach(reason_of(reply)));
  if (!reply.ok() && reply.status != 409) {
    return end(Trouble{Cause::bad_config, "The cluster refused the job. Correct the target.", reason_of(reply)});
  }
  handle_.kind = opened_.kind;
  observer_.on_handle(handle_.to_string());
  errand_.reset();
  if (reply.ok() && opened_.kind == Kind::job && is_multi_host_tpu(launch_.job)) {
    const Request service{"POST", site_.api.path("services"), dump_json(headless_service(parse_object(reply.body)))};
    errand_ = std::make_unique<Errand>(site_, service, kLongestOutage, [](const Reply&) {});
  }
  step_ = Step::waiting;
  wake();
}

void Attempt::review_hosts() {
  for (const bool deleted : {false, true}) {
    for (const auto& [uid, pod] : seen_->pods) {
      const int host = pod.slice * launch_.job.where.hosts + pod.index;
      if (pod.deleted == deleted && pod.index >= 0 && host >= 0 && host < std::ssize(hosts_)) hosts_[host].offer(pod);
    }
  }
  for (Host& host : hosts_) host.review(*cluster_, handle_.started);
}

void Attempt::wait_for_pods() {
  const auto whole = cluster_->current_since() ? trouble_of(*seen_, false, hosts_.size()) : std::nullopt;
  if (patience_.has_run_out(whole, loop_.now()) || std::ranges::any_of(hosts_, &Host::is_lost)) {
    whole_ = whole;
    return end();
  }
  if (stopping_) return end(why_not_started(*seen_, hosts_));
  deliver();
  const auto is_ready = [](const Host& host) {
    return host.has_reached(Stage::ready) && host.was_heard_lately() && !host.pod()->address.empty();
  };
  if (std::ranges::all_of(hosts_, is_ready)) start();
}

// A delivery that is cut starts again. Hundreds at once would each take longer than a gateway lets a stream live.
void Attempt::deliver() {
  constexpr ptrdiff_t kMostAtOnce = 16;
  const auto is_delivering = [](Host& host) { return host.link() != nullptr && host.link()->is_delivering(); };
  ptrdiff_t room =
      opened_.post != nullptr ? std::ssize(hosts_) : kMostAtOnce - std::ranges::count_if(hosts_, is_delivering);
  for (Host& host : hosts_) {
    if (host.is_at(Stage::empty) && !is_delivering(host) && room-- > 0) host.link()->deliver(opened_.parcel);
  }
}

void Attempt::tell_why_it_waits() {
  std::string why;
  if (step_ == Step::submitting) {
    if (errand_ && !errand_->last_reply().body.empty()) why = reason_of(errand_->last_reply());
  } else if (!cluster_->current_since()) {
    why = cluster_->last_error();
  } else {
    why = why_waiting(*seen_, hosts_.size());
    if (const auto place = seen_->suspended ? site_.places.place_of(launch_.resource) : std::nullopt)
      why = fmt::format("place {} in queue {}; {}", *place, settings_of(launch_.job).queue, why);
    if (why.empty()) why = what_the_pods_do(hosts_);
  }
  why = printable_line(why, 500);
  if (!why.empty() && std::exchange(waiting_for_, why) != why) observer_.on_waiting(why);
}

// All hosts start together, once the last has its image and its stack.
void Attempt::start() {
  handle_.started = true;
  observer_.on_handle(handle_.to_string());
  opened_.parcel = {};
  step_ = Step::running;
}

void Attempt::supervise() {
  if (!announced_ && cluster_->current_since()) {
    announced_ = true;
    std::vector<std::string> machines;
    machines.reserve(hosts_.size());
    for (Host& host : hosts_) machines.push_back(host.pod() != nullptr ? host.pod()->node : "");
    const Pod* first = hosts_[0].pod();
    const std::string coordinator = coordinator_of(first != nullptr ? *first : Pod(), launch_.resource);
    for (Host& host : hosts_) host.go(coordinator);
    observer_.on_started(machines);
  }
  if (!announced_) return;
  const bool in_contact =
      std::ranges::all_of(hosts_, [](const Host& host) { return host.is_over() || host.was_heard_lately(); });
  if (std::exchange(in_contact_, in_contact) != in_contact) observer_.on_contact(in_contact);
  const bool failed = std::ranges::any_of(hosts_, &Host::has_failed);
  if (failed && (!whole_ || whole_->cause == Cause::preempted)) {
    // Kueue may admit the workload again before its old pods are gone.
    if (auto whole = trouble_of(*seen_, true); whole && !(whole_ && whole->bystander)) whole_ = std::move(whole);
  }
  if (std::ranges::all_of(hosts_, &Host::is_over)) {
    step_ = Step::collecting;
  } else if (failed && !std::exchange(failure_told_, true)) {
    observer_.on_host_failed();
  }
}

void Attempt::collect_shared() {
  if (opened_.shared.empty()) return end();
  if (is_bucket(opened_.shared)) return collect_from_bucket();
  for (Host& host : hosts_) {
    if (host.link() != nullptr && host.link()->shared_saved()) return end();
  }
  // Any one pod can read it.
  const auto reader =
      std::ranges::find_if(hosts_, [](const Host& host) { return !host.is_lost() && host.is_in_contact(); });
  if (reader != hosts_.end()) return reader->link()->collect_shared(opened_.shared);
  if (!std::ranges::all_of(hosts_, &Host::is_lost)) return;
  if (std::ranges::any_of(hosts_, &Host::has_failed)) return end();
  end(Trouble{Cause::storage, "The shared folder could not be collected.",
              "no pod was left to read " + opened_.shared});
}

void Attempt::collect_from_bucket() {
  busy_ = true;
  const auto work = [this, lost = std::ranges::any_of(hosts_, &Host::is_lost)] {
    Launch part = launch_;
    part.job.checks.collect.exclude.emplace_back(kRescueFolder);
    collect_bucket(opened_.shared, part);
    part.job.checks.collect = {.include = {"*"}};
    part.shared = launch_.folder;
    part.follows_an_attempt = false;
    if (lost) collect_bucket(fmt::format("{}/{}/{}", opened_.shared, kRescueFolder, launch_.resource), part);
  };
  offload_guarded(loop_, work, [this](const std::string& error) {
    error.empty() ? end() : end(Trouble{Cause::storage, "The shared folder could not be collected.", error});
  });
}

// The likeliest root first: what befell a pod, then the workload, and then the pods that were only deleted.
std::vector<Trouble> Attempt::troubles() const {
  std::vector<std::pair<int64_t, Trouble>> found;
  for (const Host& host : hosts_) {
    if (auto trouble = host.trouble()) found.emplace_back(host.pod() != nullptr ? host.pod()->troubled : 0, *trouble);
  }
  sort_by(found, [](const auto& each) { return std::pair(each.second.bystander, each.first); });
  std::vector<Trouble> troubles;
  for (const auto& [order, trouble] : found) {
    if (!trouble.bystander) troubles.push_back(trouble);
  }
  const bool whole_counts = whole_ && (!handle_.started || !found.empty());
  if (troubles.empty() && whole_counts && (found.empty() || !whole_->bystander)) troubles.push_back(*whole_);
  if (troubles.empty() && !found.empty()) troubles.push_back(found[0].second);
  return troubles;
}

void Attempt::end(std::optional<Trouble> trouble) {
  step_ = Step::ended;
  next_.reset();
  errand_.reset();
  std::vector<Trouble> all = troubles();
  if (trouble) all.push_back(std::move(*trouble));
  Ending ending;
  std::string account;
  for (const Trouble& each : all) {
    const std::string text = printable_line(each.text, 2000);
    account += text + "\n";
    ending.reported.push_back({.cause = each.cause,
                               .host = each.host,
                               .hint = each.hint,
                               .evidence = {{kAccountName, std::ssize(ending.reported) + 1, text}}});
  }
  for (const std::string& line : account_of(seen_ != nullptr ? *seen_ : Sighting()))
    account += printable_line(line, 2000) + "\n";
  const auto unbuilt = std::ranges::find_if(hosts_, [](const Host& host) { return host.is_at(Stage::unbuilt); });
  if (unbuilt != hosts_.end()) account += unbuilt->link()->detail();
  try_attempt_files([&] { write_file(launch_.folder / kAccountName, account); });
  observer_.on_ended(ending);
}

}  // namespace shakedown::backend::kubernetes
