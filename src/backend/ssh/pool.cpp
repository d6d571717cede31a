#include "backend/ssh/pool.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/ssh/seats.h"
#include "backend/ssh/steps.h"
#include "base/hash.h"
#include "base/sort.h"
#include "base/text.h"

namespace shakedown::backend::ssh {

using namespace std::chrono_literals;

Pool::Pool(const TargetSpec& target, const Context& context)
    : folder_(context.home / "machines"),
      config_(target.ssh->config),
      slots_((target.capacity.value_or(1) - 1) / static_cast<int>(target.ssh->machines.size()) + 1) {
  const SshSettings& ssh = *target.ssh;
  for (const std::string& name : ssh.machines) {
    const std::string address = ssh.addresses.contains(name) ? ssh.addresses.at(name) : "";
    members_.push_back({std::make_shared<Link>(Machine{name, name, address}, ssh)});
  }
}

std::shared_ptr<Link> Pool::link_to(const std::string& machine) const {
  const auto found = std::ranges::find(members_, machine, [](const Member& it) { return it.link->machine().name; });
  return found == members_.end() ? nullptr : found->link;
}

fs::path Pool::folder_for(const std::string& machine) const {
  return folder_ / sha256_hex(fmt::format("{}\n{}", config_, machine)).substr(0, 16);
}

Fd Pool::take_slot(const std::string& machine) const {
  make_folders(folder_for(machine));
  for (int slot = 0; slot < slots_; ++slot) {
    if (Fd lock = try_lock_file(folder_for(machine) / fmt::format("{}.lock", slot))) return lock;
  }
  return {};
}

void Pool::abandon(const std::string& machine, const std::string& host_name) const {
  make_folders(folder_for(machine) / "abandoned" / host_name);
}

std::vector<std::string> Pool::abandoned_on(const std::string& machine) const {
  std::vector<std::string> names;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(folder_for(machine) / "abandoned", none))
    names.push_back(entry.path().filename());
  return names;
}

void Pool::forget_abandoned(const std::string& machine, const std::vector<std::string>& host_names) const {
  for (const std::string& name : host_names) remove_tree(folder_for(machine) / "abandoned" / name);
}

Seating::Seating(Loop& loop, Pool& pool, const Launch& launch, Observer& observer, std::function<void(Links)> placed,
                 std::function<void(Failure)> refused)
    : loop_(loop),
      pool_(pool),
      launch_(launch),
      observer_(observer),
      placed_(std::move(placed)),
      refused_(std::move(refused)) {
  look_after(0ms);
}

void Seating::look_after(Duration pause) {
  slots_.clear();
  links_.clear();
  pending_ = {loop_.after(pause, [this] { look(); })};
}

bool Seating::fits(const std::function<bool(const Pool::Member&)>& is_usable) const {
  std::vector<std::string> usable;
  for (const Pool::Member& member : pool_.members()) {
    if (is_usable(member)) usable.push_back(member.link->machine().name);
  }
  return fits_on(launch_.job, usable, pool_.slots());
}

// The best first. A blamed machine is among them only if the job would not fit the others that work.
std::vector<Pool::Member*> Seating::candidates() const {
  const auto blamed = [&](const Pool::Member& it) {
    return std::ranges::count(launch_.avoid, it.link->machine().name) > 0;
  };
  const bool can_avoid = fits([&](const Pool::Member& it) { return it.problem.empty() && !blamed(it); });
  std::vector<Pool::Member*> found;
  for (Pool::Member& member : pool_.members()) {
    if (member.not_before <= loop_.now() && !(can_avoid && blamed(member))) found.push_back(&member);
  }
  sort_by(found, [&](const Pool::Member* it) { return std::pair(!it->problem.empty(), blamed(*it)); });
  return found;
}

void Seating::look() {
  if (has_waited_in_vain()) return;
  const std::vector<Pool::Member*> members = candidates();
  std::vector<std::string> names(members.size());
  std::ranges::transform(members, names.begin(), [](const Pool::Member* it) { return it->link->machine().name; });
  std::vector<int> hosts(members.size());
  const std::vector<int> seats = seat_hosts(launch_.job, names, pool_.slots(), [&](size_t machine) {
    Fd slot = pool_.take_slot(names[machine]);
    if (!slot) return false;
    slots_.push_back(std::move(slot));
    ++hosts[machine];
    return true;
  });
  if (slots_.size() < seats.size()) {
    std::vector<Pool::Member*> free;
    for (size_t i = 0; i < members.size(); ++i) {
      if (hosts[i] > 0) free.push_back(members[i]);
    }
    observer_.on_waiting(why_it_waits(free));
    return look_after(250ms);
  }
  all_fit_ = true;
  for (const int machine : seats) links_.push_back(members[machine]->link);
  for (size_t i = 0; i < members.size(); ++i) {
    if (hosts[i] > 0) probe(*members[i], hosts[i]);
  }
}

std::string Seating::why_it_waits(const std::vector<Pool::Member*>& free) const {
  constexpr int kMostMachinesNamed = 3;
  std::string why = fmt::format("it needs {}, and {} {} free", count_of(launch_.job.where.total_hosts(), "host"),
                                slots_.size(), slots_.size() == 1 ? "is" : "are");
  int named = 0;
  for (const Pool::Member& member : pool_.members()) {
    if (std::ranges::count(free, &member) > 0 || ++named > kMostMachinesNamed) continue;
    const std::string& name = member.link->machine().name;
    const bool blamed = std::ranges::count(launch_.avoid, name) > 0;
    why += fmt::format("; {}: {}", name,
                       !member.problem.empty() ? member.problem
                       : blamed                ? "blamed for an earlier attempt"
                                               : "busy");
  }
  return named > kMostMachinesNamed ? why + fmt::format("; and {} more", named - kMostMachinesNamed) : why;
}

void Seating::probe(Pool::Member& member, int hosts) {
  const std::vector<std::string> abandoned = pool_.abandoned_on(member.link->machine().name);
  Script script(launch_.job.where.target);
  for (const std::string& name : abandoned) script.call({"remove", name});
  const auto done = [this, &member, hosts, abandoned](const Reply& reply) {
    if (reply.ok()) pool_.forget_abandoned(member.link->machine().name, abandoned);
    const Probe found = read_probe(reply);
    member.problem = found.problem;
    if (!found.problem.empty() || found.busy + hosts > pool_.slots()) {
      all_fit_ = false;
      member.not_before = loop_.now() + 2s;
    }
    if (--unanswered_ == 0) on_probed();
  };
  ++unanswered_;
  const auto input = [text = script.call({"probe"}).text()] { return make_input(text); };
  pending_.push_back(run_errand(loop_, {.link = member.link, .name = "shakedown", .input = input, .done = done}));
}

void Seating::on_probed() {
  if (!all_fit_) return look_after(0ms);
  pending_.clear();
  placed_(links_);
}

bool Seating::has_waited_in_vain() {
  if (fits([](const Pool::Member& it) { return it.problem.empty(); })) {
    short_since_.reset();
    return false;
  }
  short_since_ = short_since_.value_or(loop_.now());
  if (loop_.now() - *short_since_ < launch_.job.where.target.ssh->link_timeout.value_or(kUsualLinkTimeout))
    return false;
  Failure failure{.cause = Cause::node_lost,
                  .hint = "Too few of the target's machines work. `shakedown doctor` tries each."};
  for (const Pool::Member& member : pool_.members()) {
    if (!member.problem.empty())
      failure.evidence.push_back({"", 0, fmt::format("{}: {}", member.link->machine().name, member.problem)});
  }
  refused_(std::move(failure));
  return true;
}

}  // namespace shakedown::backend::ssh
