#include "stack/build/conda.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "model/credentials.h"
#include "stack/build/local_files.h"
#include "stack/build/resolver.h"
#include "stack/python/distribution.h"
#include "stack/python/environment.h"

namespace shakedown::stack {
namespace {

void solve_conda(Builder& builder, const Recipe& recipe, const fs::path& prefix) {
  std::vector<std::string> arguments = {"create", "--prefix", prefix, "--override-channels",
                                        "--strict-channel-priority"};
  for (const std::string& channel :
       recipe.spec.channels.empty() ? std::vector<std::string>{"conda-forge"} : recipe.spec.channels) {
    const bool is_folder = channel.starts_with('.') || channel.starts_with('/');
    arguments.insert(arguments.end(), {"--channel", is_folder ? file_url(builder.source() / channel) : channel});
  }
  arguments.insert(arguments.end(), recipe.spec.conda.begin(), recipe.spec.conda.end());
  arguments.insert(arguments.end(), {recipe.spec.python.empty() ? "python" : "python=" + recipe.spec.python, "pip"});
  builder.run("resolve its conda packages", micromamba(builder, std::move(arguments)));
}

std::vector<std::string> installed_conda_packages(const fs::path& prefix) {
  std::vector<std::string> urls;
  for (const auto& entry : fs::directory_iterator(prefix / "conda-meta")) {
    if (entry.path().extension() != ".json") continue;
    const Json record = parse_json(read_file(entry), entry.path().native());
    const std::string md5 = record.value("md5", "");
    urls.push_back(without_credentials(record.value("url", "")) + (md5.empty() ? "" : "#" + md5));
  }
  std::ranges::sort(urls);
  return urls;
}

}  // namespace

void resolve_conda(Builder& builder, const Recipe& recipe, const Lock& kept, Lock& lock) {
  if (recipe.platform != native_platform()) {
    builder.fail("conda packages cannot be resolved here for " + recipe.platform,
                 "run Shakedown on a machine like the target's, or use an image");
  }
  const fs::path prefix = builder.scratch() / "conda";
  if (kept.conda.empty()) {
    solve_conda(builder, recipe, prefix);
  } else {
    install_conda(builder, kept, prefix);
  }
  const Interpreter python = interpreter_in(builder, prefix);
  lock.python = python.minor_version();
  lock.conda = installed_conda_packages(prefix);
  lock.packages = resolve_on_top(builder, recipe, python, kept);
  RootFs files;
  for (const Distribution& found : read_distributions(files, find_environment(files, prefix, {}).sites)) {
    if (std::ranges::count(lock.packages, found.name, &LockedPackage::name) == 0)
      lock.provided[found.name] = found.version;
  }
}

std::string explicit_conda_list(const Lock& lock) { return "@EXPLICIT\n" + join(lock.conda, "\n") + "\n"; }

Interpreter install_conda(Builder& builder, const Lock& lock, const fs::path& prefix) {
  builder.announce("installing " + count_of(lock.conda.size(), "conda package"));
  const fs::path list = builder.scratch() / "explicit.txt";
  write_file(list, explicit_conda_list(lock));
  builder.run("install its conda packages", micromamba(builder, {"create", "--prefix", prefix, "--file", list}));
  return interpreter_in(builder, prefix);
}

}  // namespace shakedown::stack
