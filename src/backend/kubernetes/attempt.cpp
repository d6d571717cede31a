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
#include "base/text.h"
#include "model/roles.h"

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
      roles_(role_pods(launch)),
      in_reach_(loop_.now()) {
  const Dial dial = [this](const std::string& pod, OnBytes on_message, OnReply on_end) {
    return opened_.post != nullptr
               ? opened_.post->connect(launch_.resource, pod, std::move(on_message), std::move(on_end))
               : site_.api.exec(pod, delivery_command(), std::move(on_message), std::move(on_end));
  };
  for (const RolePods& pods : roles_) {
    const int first = pods.launch.cast.first_host;
    for (int host = first; host < first + pods.launch.job.where.total_hosts(); ++host) {
      if (pods.has_runner) {
        hosts_.emplace_back(site, pods.launch, host, dial, [this] { wake(); });
      } else {
        servers_.emplace_back(site, pods, host, [this] { wake(); });
      }
    }
  }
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

const Pod* Attempt::pod(int host) const {
  return host < std::ssize(hosts_) ? hosts_.at(host).pod() : servers_.at(host - hosts_.size()).pod();
}

std::vector<std::string> Attempt::stranded_pods() const {
  std::vector<std::string> names;
  const auto note = [&](const auto& host) {
    const auto trouble = host.pod() == nullptr || host.pod()->gone ? std::nullopt : host.trouble();
    if (trouble && trouble->cause == Cause::node_lost) names.push_back(host.pod()->name);
  };
  for (const Host& host : hosts_) {
    if (host.is_lost()) note(host);
  }
  std::ranges::for_each(servers_, note);
  return names;
}

// News that comes together is dealt with together.
void Attempt::wake() {
  if (step_ == Step::ended || std::exchange(awake_, true)) return;
  next_ = loop_.after(Duration(launch_.job.where.total_hosts() / 16), [this] { advance(); });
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
  if (step_ == Step::reading_node_logs) read_node_logs();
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
      if (!handle_.started) opened_.parcels = site_.packer.pack(roles_);
    } catch (const std::runtime_error& error) {
      return Trouble{Cause::bad_config, "The job could not be packed for its pods.", error.what()};
    }
    try {
      if (!site_.uses_exec())
        opened_.post = &post_parcel(site_, launch_, handle_.kind.has_value(), opened_.parcels, opened_.marks);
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
      for (const RolePods& pods : roles_) {
        const auto host = pod.deleted == deleted ? pods.host_in(pod) : std::nullopt;
        if (host) pods.has_runner ? hosts_[*host].offer(pod) : servers_[*host - hosts_.size()].offer(pod);
      }
    }
  }
  for (Host& host : hosts_) host.review(*cluster_, handle_.started);
  for (Server& server : servers_) server.review(*cluster_, *seen_, handle_.started);
}

void Attempt::wait_for_pods() {
  const auto whole = cluster_->current_since() ? trouble_of(*seen_, false, count_pods(roles_)) : std::nullopt;
  if (patience_.has_run_out(whole, loop_.now()) || std::ranges::any_of(hosts_, &Host::is_lost) ||
      std::ranges::any_of(servers_, &Server::is_over)) {
    whole_ = whole;
    return end();
  }
  if (stopping_)
    return end(std::ranges::all_of(servers_, &Server::is_up) ? why_not_started(*seen_, hosts_)
                                                             : reason_for_waiting(*seen_));
  deliver();
  const auto is_ready = [](const Host& host) {
    return host.has_reached(Stage::ready) && host.was_heard_lately() && !host.pod()->address.empty();
  };
  if (std::ranges::all_of(hosts_, is_ready) && std::ranges::all_of(servers_, &Server::is_up)) start();
}

// A delivery that is cut starts again. Hundreds at once would each take longer than a gateway lets a stream live.
void Attempt::deliver() {
  constexpr ptrdiff_t kMostAtOnce = 16;
  const auto is_delivering = [](Host& host) { return host.link() != nullptr && host.link()->is_delivering(); };
  ptrdiff_t room =
      opened_.post != nullptr ? std::ssize(hosts_) : kMostAtOnce - std::ranges::count_if(hosts_, is_delivering);
  for (int number = 0; number < std::ssize(hosts_); ++number) {
    Host& host = hosts_[number];
    if (host.is_at(Stage::empty) && !is_delivering(host) && room-- > 0)
      host.link()->deliver(opened_.parcels.at(role_of_host(launch_.job, number)));
  }
}

void Attempt::tell_why_it_waits() {
  std::string why;
  if (step_ == Step::submitting) {
    if (errand_ && !errand_->last_reply().body.empty()) why = reason_of(errand_->last_reply());
  } else if (!cluster_->current_since()) {
    why = cluster_->last_error();
  } else {
    why = why_waiting(*seen_, count_pods(roles_));
    if (const auto place = seen_->suspended ? site_.places.place_of(launch_.resource) : std::nullopt)
      why = fmt::format("place {} in queue {}; {}", *place, settings_of(launch_.job).queue, why);
    if (why.empty()) why = what_the_pods_do(hosts_);
  }
  why = printable_line(why, 500);
  if (!why.empty() && std::exchange(waiting_for_, why) != why) observer_.on_waiting(why);
}

// All hosts start together, once the last has its image and its stack.
void Attempt::start() {
  for (Server& server : servers_) server.start();
  handle_.started = true;
  observer_.on_handle(handle_.to_string());
  opened_.parcels.clear();
  step_ = Step::running;
}

void Attempt::supervise() {
  if (!announced_ && cluster_->current_since()) {
    announced_ = true;
    std::vector<std::string> machines;
    machines.reserve(launch_.job.where.total_hosts());
    for (int host = 0; host < launch_.job.where.total_hosts(); ++host)
      machines.push_back(pod(host) != nullptr ? pod(host)->node : "");
    const Pod* first = hosts_[0].pod();
    const std::string coordinator = coordinator_of(first != nullptr ? *first : Pod(), launch_.resource);
    for (Host& host : hosts_) host.go(coordinator);
    observer_.on_started(machines);
  }
  if (!announced_) return;
  const bool in_contact =
      std::ranges::all_of(hosts_, [](const Host& host) { return host.is_over() || host.was_heard_lately(); });
  if (std::exchange(in_contact_, in_contact) != in_contact) observer_.on_contact(in_contact);
  const bool failed =
      std::ranges::any_of(hosts_, &Host::has_failed) || std::ranges::any_of(servers_, &Server::has_failed);
  if (failed && (!whole_ || whole_->cause == Cause::preempted)) {
    // Kueue may admit the workload again before its old pods are gone.
    if (auto whole = trouble_of(*seen_, true); whole && !(whole_ && whole->bystander)) whole_ = std::move(whole);
  }
  if (std::ranges::all_of(hosts_, &Host::is_over)) {
    dismiss_servers();
    if (std::ranges::all_of(servers_, &Server::is_over)) step_ = Step::reading_node_logs;
  } else if (failed && !std::exchange(failure_told_, true)) {
    observer_.on_host_failed();
  }
}

// The head learns of a server's death before the cluster does.
void Attempt::dismiss_servers() {
  constexpr Duration kKubeletsDelay = 5s;
  if (servers_.empty() || !cluster_->current_since()) return;
  hosts_over_ = hosts_over_.value_or(loop_.now());
  const bool is_explained = !hosts_[0].has_failed() || std::ranges::any_of(servers_, &Server::has_failed);
  if (!is_explained && loop_.now() - *hosts_over_ < kKubeletsDelay) return;
  std::optional<protocol::HostResult> head;
  try_attempt_files([&] {
    if (!protocol::decode(read_file_if_exists(launch_.folder / protocol::result_name(0)).value_or(""), head.emplace()))
      head.reset();
  });
  for (Server& server : servers_) {
    server.dismiss(head);
    server.review(*cluster_, *seen_, true);
  }
}

}  // namespace shakedown::backend::kubernetes
