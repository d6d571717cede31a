#include "suite/plan.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/names.h"
#include "suite/jobs/check.h"
#include "suite/jobs/keywords.h"
#include "suite/jobs/needs.h"

namespace shakedown::suite {

struct Plan::Data {
  struct Origin {
    const Test* test;
    const Row* row;
  };

  Document document;
  std::vector<Test> tests;
  std::vector<PlannedJob> jobs;
  std::vector<Origin> origins;  // of each job
  std::vector<StackSpec> stacks;
  std::vector<std::string> warnings;
  std::function<JobSpec(size_t, const SharedPlace&)> make;  // in place of `tests` and `origins`
  std::optional<Plan> real;                                 // of a compile-only plan: the one that it was made from,
  std::vector<size_t> real_indexes;                         // and each job's place in that
};

namespace {

[[noreturn]] void reject_job_name(const Plan::Data& data, const std::string& name) {
  constexpr size_t kMostCompared = 1000;
  const std::string test = name.substr(0, name.find('['));
  std::vector<std::string> names;
  if (data.document.tests.find(test) != nullptr) {
    const auto& rows = data.tests[data.document.tests.index_of(test)].matrix.rows;
    for (size_t i = 0; i < std::min(rows.size(), kMostCompared); ++i) names.push_back(rows[i].name);
  } else {
    for (size_t i = 0; i < std::min(data.tests.size(), kMostCompared); ++i) names.push_back(data.tests[i].name());
  }
  const auto near = nearest(name, names);
  reject("--job: the suite has no job {}; {}", in_quotes(name),
         near ? fmt::format("did you mean {}?", *near)
              : "`shakedown plan` lists its jobs, and -k selects by a part of the name");
}

std::vector<bool> select_jobs(const Plan::Data& data, std::span<const CheckedTest> checked,
                              std::span<const OrderedJob> jobs, const PlanOptions& options) {
  const Keywords keywords(options.select);
  std::map<std::string, bool> found;
  for (const std::string& name : options.names) found[canonical_name(name)] = false;
  std::vector<bool> selected;
  for (const OrderedJob& job : jobs) {
    const std::string& name = data.tests[job.test].matrix.rows[job.row].name;
    const auto named = found.empty() ? found.end() : found.find(canonical_name(name));
    if (named != found.end()) named->second = true;
    selected.push_back((found.empty() || named != found.end()) &&
                       keywords.matches(name, checked[job.test].of_row(job.row).tags));
  }
  for (const std::string& name : options.names) {
    if (!found[canonical_name(name)]) reject_job_name(data, name);
  }
  return selected;
}

void keep_selected(Plan::Data& data, std::span<const CheckedTest> checked, std::vector<OrderedJob> jobs,
                   const std::vector<bool>& selected) {
  std::vector<bool> kept = selected;
  for (size_t i = jobs.size(); i-- > 0;) {
    if (!kept[i]) continue;
    for (const size_t need : jobs[i].needs) kept[need] = true;
  }
  std::vector<size_t> new_index(jobs.size());
  data.jobs.reserve(std::count(kept.begin(), kept.end(), true));
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (!kept[i]) continue;
    new_index[i] = data.jobs.size();
    for (size_t& need : jobs[i].needs) need = new_index[need];
    const Test& test = data.tests[jobs[i].test];
    const Row& row = test.matrix.rows[jobs[i].row];
    data.origins.push_back({&test, &row});
    data.jobs.push_back({row.name, test.name(), matrix_of(data.document, test, row), std::move(jobs[i].needs),
                         !selected[i], checked[jobs[i].test].of_row(jobs[i].row).schedules});
  }
}

JobSpec resolve_planned(const Plan::Data& data, size_t index, const Plan::SharedPlace& shared_place,
                        std::optional<const yaml::Entry*> stack) {
  const auto shared = [&](std::string_view test, const yaml::Node&) {
    return shared_place(
        *std::ranges::find_if(data.jobs[index].needs, [&](size_t need) { return data.jobs[need].test == test; }));
  };
  const auto [test, row] = data.origins.at(index);
  return resolve_job(data.document, *test, *row, {.shared = shared, .stack = stack}).spec;
}

Plan plan_of(Document document, const PlanOptions& options) {
  const auto data = std::make_shared<Plan::Data>(Plan::Data{.document = std::move(document)});
  SuiteChecker checker(data->document, options.now, data->warnings);
  Allowance allowance;
  std::vector<CheckedTest> checked;
  for (const yaml::Entry& test : data->document.tests.all()) {
    data->tests.push_back(read_test(test, data->document.values, allowance, data->warnings));
    checked.push_back(checker.check(data->tests.back()));
  }
  checker.check_role_patches();
  data->stacks = checker.stacks();
  std::vector<OrderedJob> jobs = order_jobs(data->tests, checked);
  const std::vector<bool> selected = select_jobs(*data, checked, jobs, options);
  keep_selected(*data, checked, std::move(jobs), selected);
  return Plan(data);
}

std::string place_of_no_need(size_t) { return kPlaceOfNoNeed; }

void require_a_chip(const JobSpec& job) {
  const int processes = job.where.compiled_for ? job.where.compiled_for->processes : job.where.processes;
  if (job.where.hardware && job.where.hardware->chips % processes != 0) {
    reject(
        "job {} cannot be compiled, as its {} processes cannot share a host's {} evenly; give the test \"compile: "
        "false\"",
        job.name, processes, count_of(job.where.hardware->chips, "chip"));
  }
  if (!job.where.hardware || !job.where.hardware->chip.compile_target.empty()) return;
  reject(
      "job {} cannot be compiled, as the accelerator {} has no chip with a compile target; give it a \"chip\" under "
      "\"accelerators\", or give the test \"compile: false\"",
      job.name, job.where.accelerator);
}

}  // namespace

const fs::path& Plan::file() const { return data_->document.file; }
const std::vector<PlannedJob>& Plan::jobs() const { return data_->jobs; }
std::vector<StackSpec> Plan::stacks() const { return data_->stacks; }
const std::vector<std::string>& Plan::warnings() const { return data_->warnings; }

bool Plan::declares_var(const std::string& name) const { return data_->document.values.vars.contains(name); }

const std::vector<std::string>& Plan::unusual_vars() const { return data_->document.unusual_vars; }

std::optional<Plan> Plan::with_usual_vars() const {
  try {
    const Plan usual = load_plan(file(), data_->document.usual);
    return data_->real ? usual.compile_only(false) : usual;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

JobSpec Plan::spec(size_t index, const SharedPlace& shared_place) const {
  if (data_->real) return as_compile_only(data_->real->spec(data_->real_indexes.at(index), place_of_no_need));
  return data_->make ? data_->make(index, shared_place) : resolve_planned(*data_, index, shared_place, std::nullopt);
}

std::optional<JobSpec> Plan::spec_on_stack(size_t index, const SharedPlace& shared_place, const Plan& owner,
                                           const std::string& stack) const {
  if (data_->real) {
    const auto job = data_->real->spec_on_stack(data_->real_indexes.at(index), place_of_no_need, owner, stack);
    return job ? std::optional(as_compile_only(*job)) : std::nullopt;
  }
  const yaml::Entry* definition = owner.data_->document.stacks.find(stack);
  if (data_->make || (definition == nullptr && stack != kSystemStack)) return std::nullopt;
  return resolve_planned(*data_, index, shared_place, definition);
}

std::vector<yaml::Node> Plan::additions(std::string_view key) const {
  if (key == "signatures") return data_->document.signatures.lists;
  return key == "formats" ? data_->document.formats.lists : std::vector<yaml::Node>();
}

Plan Plan::again(const PlanOptions& options) const {
  Document document = data_->document;
  document.values.date = format_date(options.now);
  return plan_of(std::move(document), options);
}

const GithubSettings& Plan::github() const { return data_->document.github; }

std::optional<TargetSpec> Plan::target(const std::string& name) const {
  const yaml::Entry* definition = data_->document.targets.find(name);
  if (definition == nullptr) return name == kLocalTarget ? std::optional(TargetSpec()) : std::nullopt;
  JobSpec job{.work = {.source = file().parent_path()}};
  try {
    parse_target({definition->key, expand(definition->value, data_->document.values.lookup())}, job);
  } catch (const InputError&) {
    return std::nullopt;
  }
  return job.where.target;
}

std::optional<Accelerator> Plan::accelerator(const std::string& name, const TargetSpec& target) const {
  const yaml::Node::Data written{
      .kind = yaml::Node::Kind::scalar, .place = {std::make_shared<const std::string>()}, .text = name};
  try {
    return data_->document.accelerators->find(yaml::Node(std::make_shared<yaml::Node::Data>(written)),
                                              target.kubernetes.has_value());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Plan Plan::compile_only(bool to_run) const {
  const auto data = std::make_shared<Data>(Data{.document = data_->document, .stacks = data_->stacks, .real = *this});
  for (const bool must_say_so : {to_run, false}) {
    for (size_t index = 0; index < jobs().size(); ++index) {
      if (jobs()[index].pulled_in) continue;
      const JobSpec job = spec(index, place_of_no_need);
      if (must_say_so ? !has_a_step_to_compile(job) : is_never_compiled(job)) continue;
      if (to_run) require_a_chip(job);
      data->real_indexes.push_back(index);
      data->jobs.emplace_back(jobs()[index]).needs.clear();
    }
    if (!data->jobs.empty()) break;
  }
  if (to_run && data->jobs.empty()) reject("nothing is left to compile: each selected job has \"compile: false\"");
  return Plan(data);
}

Plan Plan::with_jobs(std::vector<PlannedJob> jobs, std::function<JobSpec(size_t, const SharedPlace&)> make) const {
  return Plan(std::make_shared<Data>(
      Data{.document = data_->document, .jobs = std::move(jobs), .stacks = data_->stacks, .make = std::move(make)}));
}

Plan load_plan(const fs::path& path, const PlanOptions& options) {
  return plan_of(load_document(path, options), options);
}

}  // namespace shakedown::suite
