// The keys of a stack. A new key is a row here, a member in model/stack_spec.h and .cpp, and an entry in the schema.
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "model/credentials.h"
#include "suite/document/values.h"
#include "suite/keys/image.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {
namespace {

// Values may come from `vars`, and so from outside; these reach other programs' arguments and a Containerfile.
struct TextForm {
  const char* wanted;
  LazyRE2 pattern;
};

constexpr const char* kOneWord = R"([^-\s]\S*)";
constexpr const char* kOneLine = R"([^-\s][^\n]*)";
const TextForm kPythonForm{"a version such as 3.12", {R"(3(\.\d+(\.\d+)?)?)"}};
const TextForm kImageForm{
    "an image such as example.org/jax:nightly",
    {R"(([A-Za-z0-9.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]{0,127})?(@sha256:[0-9a-f]{64})?)"}};
const TextForm kRegistryForm{"a registry and a path in it, such as example.org/team",
                             {R"(([A-Za-z0-9][A-Za-z0-9.-]*(:\d+)?)(/[a-z0-9][a-z0-9._-]*)*/?)"}};
const TextForm kModuleForm{"a module such as tensorflow_text", {R"([\pL_][\pL\pN_]*(\.[\pL_][\pL\pN_]*)*)"}};
const TextForm kStageForm{"the name after AS in a FROM line", {R"(\w[\w.-]*)"}};
const TextForm kRefForm{"a branch, a tag or a commit", {kOneWord}};
const TextForm kExtraForm{"an extra's name", {kOneWord}};
const TextForm kUrlForm{"a repository's URL or folder", {kOneLine}};
const TextForm kChannelForm{"a channel's name, URL or folder", {kOneLine}};
const TextForm kCondaForm{"a conda package", {kOneLine}};

const std::string& text_like(const Field& field, const TextForm& form) {
  if (!RE2::FullMatch(field.text(), *form.pattern) || field.text().starts_with('-')) {
    field.node.reject(field.what + " must be " + form.wanted + ", but it is " +
                      in_quotes(without_credentials(field.text())));
  }
  return field.text();
}

std::vector<std::string> texts_like(Field field, const TextForm& form) {
  std::vector<std::string> texts;
  const std::vector<yaml::Node> items = items_of(field.node, field.what);
  field.what = "each item of " + field.what;
  for (const yaml::Node& item : items) {
    field.node = item;
    texts.push_back(text_like(field, form));
  }
  return texts;
}

// To YAML, [jax>=0.4,<0.5] is two items.
std::vector<std::string> read_requirement_lines(const Field& field) {
  for (const yaml::Node& item : items_of(field.node, field.what)) {
    if (item.is_scalar() && item.text().find_first_of("<>=!") == 0)
      item.reject(in_quotes(item.text()) + " names no package; put a requirement that holds a comma in quotes");
  }
  return field.texts();
}

void read_git_ref(const Field& field, GitSource& git) {
  if (!git.ref.empty()) field.node.reject(R"(a git source takes only one of "ref", "branch", "tag" and "commit")");
  git.ref = text_like(field, kRefForm);
}

constexpr Key<GitSource> kGitKeys[] = {
    {"url", [](const Field& field, GitSource& git) { git.url = text_like(field, kUrlForm); }},
    {"ref", read_git_ref},
    {"branch", read_git_ref},
    {"tag", read_git_ref},
    {"commit", read_git_ref},
    {"subdirectory", [](const Field& field, GitSource& git) { git.subdirectory = field.text(); }},
    {"patches", [](const Field& field, GitSource& git) { git.patches = field.texts(); }},
    {"extras", [](const Field& field, GitSource& git) { git.extras = texts_like(field, kExtraForm); }},
    {"name", [](const Field& field, GitSource&) { field.text(); }},  // for `extends`
};

void read_git_sources(const Field& field, JobSpec& job) {
  for (const yaml::Node& item : field.node.is_map() ? std::vector{field.node} : items_of(field.node, field.what)) {
    GitSource& git = job.work.stack.git.emplace_back();
    if (item.is_scalar()) {
      git.url = item.text();
    } else {
      read_keys(kGitKeys, item, "a git source", git);
    }
    if (git.url.empty()) item.reject(R"(a git source has no "url"; add one)");
    if (git.url.starts_with("git+")) git.url.erase(0, 4);
  }
}

void read_channels(const Field& field, JobSpec& job) {
  job.work.stack.channels = texts_like(field, kChannelForm);
  for (const std::string& channel : job.work.stack.channels) {
    if (credentials_in(channel).empty() && !contains(channel, "/t/")) continue;
    field.node.reject("a channel's URL cannot hold credentials; give them to `micromamba auth login`");
  }
}

void read_as_of(const Field& field, JobSpec& job) { job.work.stack.as_of = format_date(field.date()); }

void read_registry(const Field& field, JobSpec& job) {
  job.work.stack.registry = text_like(field, kRegistryForm);
  if (job.work.stack.registry.ends_with('/')) job.work.stack.registry.pop_back();
}

void read_server_images(const Field& field, JobSpec& job) {
  const std::vector<std::string> keys = {"server", "proxy", "sidecar"};
  auto& images = job.work.stack.pathways;
  for (const yaml::Entry& entry : field.node.entries(field.what)) {
    if (std::ranges::count(keys, entry.name()) == 0) reject_key(entry.key, field.what, keys);
    if (!entry.value.is_null()) images[entry.name()] = text_like(Field(entry), kImageForm);
  }
  if (!field.node.is_null() && !(images.contains("server") && images.contains("proxy")))
    field.must_be("a map such as {server: IMAGE, proxy: IMAGE}");
}

constexpr Key<JobSpec> kStackKeys[] = {
    {"extends", [](const Field&, JobSpec&) {}},  // see suite/document/extends.cpp
    {"python", [](const Field& field, JobSpec& job) { job.work.stack.python = text_like(field, kPythonForm); }},
    {"pip", [](const Field& field, JobSpec& job) { job.work.stack.pip = read_requirement_lines(field); }},
    {"pre", [](const Field& field, JobSpec& job) { job.work.stack.pre = field.boolean(); }},
    {"indexes", [](const Field& field, JobSpec& job) { job.work.stack.indexes = field.texts(); }},
    {"requirements", [](const Field& field, JobSpec& job) { job.work.stack.requirements = field.texts(); }},
    {"constraints",
     [](const Field& field, JobSpec& job) { job.work.stack.constraints = read_requirement_lines(field); }},
    {"overrides", [](const Field& field, JobSpec& job) { job.work.stack.overrides = read_requirement_lines(field); }},
    {"as_of", read_as_of},
    {"git", read_git_sources},
    {"conda", [](const Field& field, JobSpec& job) { job.work.stack.conda = texts_like(field, kCondaForm); }},
    {"channels", read_channels},
    {"image", [](const Field& field, JobSpec& job) { job.work.stack.image = text_like(field, kImageForm); }},
    {"containerfile", [](const Field& field, JobSpec& job) { job.work.stack.containerfile = field.text(); }},
    {"context", [](const Field& field, JobSpec& job) { job.work.stack.context = field.text(); }},
    {"setup", [](const Field& field, JobSpec& job) { job.work.stack.setup = join(field.texts(), "\n"); }},
    {"registry", read_registry},
    {"stage", [](const Field& field, JobSpec& job) { job.work.stack.stage = lower(text_like(field, kStageForm)); }},
    {"build_args", read_build_args},
    {"build_secrets", read_build_secrets},
    {"build_ssh", [](const Field& field, JobSpec& job) { job.work.stack.build_ssh = field.boolean(); }},
    {"platforms", read_platforms},
    {"publish", [](const Field&, JobSpec&) {}},  // see parse_stack
    {"imports", [](const Field& field, JobSpec& job) { job.work.stack.imports = texts_like(field, kModuleForm); }},
    {"pathways", read_server_images},
    {"waive", [](const Field& field, JobSpec& job) { job.work.stack.waive = field.texts(); }},
    {"refresh",
     [](const Field& field, JobSpec& job) {
       const bool always = parse_duration(field.text()) == Duration(0);
       job.work.stack.refresh = always ? Duration(0) : field.duration();
     }},
    {"verify", [](const Field& field, JobSpec& job) { job.work.stack.verify = field.text_map(); }},
    {"env", [](const Field& field, JobSpec& job) { field.add_env(job.work.env); }},
};

// A key that would do nothing is refused, lest a stack seem to be what it is not.
void check_stack_combination(const yaml::Node& written, const StackSpec& stack) {
  for (const yaml::Entry& entry : written.entries()) {
    const std::string& key = entry.name();
    const auto needs = [&](bool met, std::string_view what) {
      if (!met) entry.key.reject(in_quotes(key) + " needs " + std::string(what));
    };
    if (key == "setup") needs(stack.has_image(), R"(an "image" to run in; without one, use the test's "setup")");
    if (key == "registry" || key == "platforms" || key == "publish")
      needs(stack.has_image(), R"(an "image" or a "containerfile"; add one, or remove it)");
    if (key == "context" || key == "stage" || key == "build_args")
      needs(!stack.containerfile.empty(), R"(a "containerfile"; add one, or remove it)");
    if (key == "build_secrets" || key == "build_ssh")
      needs(!stack.containerfile.empty() || !stack.setup.empty(), R"(a "containerfile" or a "setup" to use it)");
    if (key == "publish") {
      const bool is_built = !stack.containerfile.empty() || !stack.setup.empty() || !stack.pip.empty() ||
                            !stack.requirements.empty() || !stack.git.empty();
      needs(!stack.registry.empty() || !is_built, R"(a "registry" to push the image to before it is tested; add one)");
    }
    if (key == "channels") needs(!stack.conda.empty(), R"(packages under "conda"; add some, or remove it)");
    if (key == "conda") needs(!stack.has_image(), R"(a stack with no image; in an image, install them with "setup")");
    if (key == "as_of")
      needs(stack.conda.empty(), R"(a stack with no "conda" packages, which it cannot hold back; pin them instead)");
    if (key == "imports" || key == "pathways" || key == "as_of" || key == "constraints" || key == "overrides") {
      needs(!stack.is_system(), R"(software to apply to; add "pip" or "image")");
    }
  }
}

void reject_vars_in_setup(const yaml::Node& setup) {
  for_each_reference(setup, [&](const Reference& reference) {
    if (reference.kind != Reference::Kind::var) return;
    const std::string source = "vars." + std::string(reference.name);
    setup.reject("\"setup\" cannot use " + source + ": text from outside the suite is never pasted into a command; " +
                 "add env: {NAME: \"${{ " + source + " }}\"} and write \"$NAME\" in the script");
  });
}

}  // namespace

void check_stack_keys(const yaml::Entry& stack) {
  check_plain_name(stack.key, "a stack");
  check_keys(kStackKeys, stack.value, "stack " + in_quotes(stack.name()));
  if (const yaml::Node* setup = stack.value.is_map() ? stack.value.find("setup") : nullptr)
    reject_vars_in_setup(*setup);
  if (stack.name() != kSystemStack) return;
  for (const yaml::Entry& entry : stack.value.entries()) {
    if (entry.name() == "env" || entry.name() == "verify") continue;
    entry.key.reject(
        R"(the stack "system" is whatever is on PATH, and takes only "env" and "verify"; rename this one)");
  }
}

void parse_stack(const yaml::Entry& stack, JobSpec& job) {
  job.work.stack.name = stack.name();
  read_keys(kStackKeys, stack.value, "a stack", job);
  check_stack_combination(stack.value, job.work.stack);
  for (const yaml::Entry& entry : stack.value.entries()) {
    if (entry.name() == "publish") read_publish(Field(entry), job.work.stack);
  }
  if (job.work.stack.setup.empty()) return;
  for (const auto& [name, value] : job.work.env) {
    if (value) job.work.stack.setup_env[name] = *value;
  }
}

}  // namespace shakedown::suite
