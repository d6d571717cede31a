// A suite's folder with one wheel in it, and a stack of that wheel.
#pragma once

#include <gmock/gmock.h>

#include "base/process.h"
#include "base/text.h"
#include "stack/build/prepare.h"
#include "support/support.h"

namespace shakedown::stack {

// Runs the real uv, on wheels in a folder.
class Prepare : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string path = get_env("PATH").value_or("");
    const std::string first = (testing::project_folder() / "build/tools/bin").native() + ":/usr/bin:";
    if (!path.starts_with(first)) setenv("PATH", (first + path).c_str(), 1);
    setenv("UV_CACHE_DIR", (folder.path() / "uv").c_str(), 1);
    job.work.source = folder.path() / "my suite";
    job.work.stack = {.name = "s", .pip = {"--no-index", "-f wheels", "lib"}};
    write_wheel("1.0", "one");
  }

  void write_wheel(const std::string& version, const std::string& word, const std::string& tag = "py3-none-any") const {
    const auto made =
        run_program({{"python3", "-S", testing::project_folder() / "tests/e2e/wheels.py", job.work.source + "/wheels",
                      "lib", version, "def main(): print('" + word + "')", tag}});
    ASSERT_TRUE(made.ok()) << made.err;
  }

  PreparedStack prepared() const {
    PrepareOptions new_run = options;
    new_run.memory = std::make_shared<RunMemory>();
    PreparedStack result = prepare(job, new_run);
    EXPECT_FALSE(result.failure) << result.failure->hint << "\n" << result.failure->text;
    return result;
  }

  fs::path holder(const std::string& name) const {
    make_folders(folder.path() / name);
    return folder.path() / name;
  }

  static std::string said_by(const fs::path& copy) { return run_program({{copy / "bin/lib"}}).out; }

  TempFolder folder;
  PrepareOptions options{folder.path() / "home", folder.path() / "cache"};
  JobSpec job;
};

}  // namespace shakedown::stack
