#include "stack/image/registry.h"

#include "stack/image/images.h"

namespace shakedown::stack {

ProgramResult Registries::skopeo(const std::string& command, const std::vector<std::string>& arguments) {
  Program program{{"skopeo", "--command-timeout", "4h"}};
  // buildah and podman read this variable by themselves, and older releases of skopeo do not.
  if (const auto settings = get_env("CONTAINERS_REGISTRIES_CONF"))
    program.arguments.insert(program.arguments.end(), {"--registries-conf", *settings});
  program.arguments.insert(program.arguments.end(), {command, "--retry-times", "2"});
  program.arguments.insert(program.arguments.end(), arguments.begin(), arguments.end());
  return builder_.attempt(program);
}

std::optional<std::string> Registries::find_manifest(const std::string& image) {
  ProgramResult result = skopeo("inspect", {"--raw", "docker://" + image});
  if (result.ok()) return std::move(result.out);
  if (!says_no_such_image(result.err)) builder_.fail_with("read " + image, result);
  return std::nullopt;
}

std::string Registries::manifest(const std::string& image) {
  auto bytes = find_manifest(image);
  if (!bytes) builder_.fail(Cause::image_pull, "the registry does not have " + image, "its image is gone");
  return std::move(*bytes);
}

void Registries::copy(const std::string& from, const std::string& to) {
  const ProgramResult result =
      skopeo("copy", {"--quiet", "--preserve-digests", "--all", "docker://" + from, "docker://" + to});
  if (!result.ok()) builder_.fail_with("push " + to, result);
}

void Registries::put_index(const std::string& index, const std::string& to) {
  const fs::path folder = builder_.scratch();
  write_file(folder / "version", "Directory Transport Version: 1.1\n");
  write_file(folder / "manifest.json", index);
  const ProgramResult result = skopeo("copy", {"--quiet", "--preserve-digests", "--multi-arch", "index-only",
                                               "dir:" + folder.native(), "docker://" + to});
  if (!result.ok()) builder_.fail_with("push " + to, result);
}

}  // namespace shakedown::stack
