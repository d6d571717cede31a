#include "stack/image/tool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "stack/image/reference.h"

namespace shakedown::stack {
namespace {

// The arguments are the tool, the image and the folder. An image's own modes could make its files unreadable here.
constexpr const char* kUnpackScript = R"sh(set -eo pipefail
if [ "$1" = buildah ]; then
  container=$(buildah from --quiet --pull-never "$2")
  files() { tar -c -C "$(buildah mount "$container")" .; }
else
  container=$("$1" create --pull never --entrypoint /nothing "$2")
  files() { "$1" export "$container"; }
fi
trap '"$1" rm "$container" >/dev/null' EXIT
files "$1" | tar -x -C "$3" --no-same-owner --no-same-permissions --anchored --exclude 'dev/*' --exclude './dev/*'
chmod -R u+rwX "$3"
)sh";

std::vector<std::string> json_texts(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_array() ? found->get<std::vector<std::string>>()
                                                    : std::vector<std::string>();
}

void read_image_config(const Json& config, ImageInfo& info) {
  if (!config.is_object()) return;
  info.user = config.value("User", "");
  for (const std::string& entry : json_texts(config, "Env")) {
    const size_t equals = entry.find('=');
    if (equals != std::string::npos) info.env[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
}

ImageInfo info_from_buildah(const Json& json) {
  const Json& image = json.at("OCIv1");
  ImageInfo info{.id = json.value("FromImageID", ""),
                 .platform = "linux/" + image.value("architecture", ""),
                 .names = {json.value("FromImage", "")},
                 .digests = {json.value("FromImageDigest", "")}};
  read_image_config(image.value("config", Json()), info);
  return info;
}

ImageInfo info_from_docker(const Json& json) {
  ImageInfo info{.id = json.value("Id", ""),
                 .platform = "linux/" + json.value("Architecture", ""),
                 .names = json_texts(json, "RepoTags")};
  for (const std::string& name : json_texts(json, "RepoDigests")) info.digests.push_back(image_digest(name));
  read_image_config(json.value("Config", Json()), info);
  return info;
}

}  // namespace

std::vector<ImageTool> ImageTool::available() {
  const std::string only = get_env("SHAKEDOWN_IMAGE_TOOL").value_or("");
  const auto usable = [&](const std::string& name) { return (only.empty() || only == name) && find_program(name); };
  std::vector<ImageTool> tools;
  // buildah and podman share their images. Of the two, buildah says which digest a tag was pulled by.
  if (usable("buildah")) {
    tools.push_back(ImageTool("buildah"));
  } else if (usable("podman")) {
    tools.push_back(ImageTool("podman"));
  }
  if (usable("docker")) {
    // Docker's client is often installed without a daemon, so it goes last unless nothing else runs containers.
    const bool first = !tools.empty() && tools[0].runtime().empty() &&
                       run_program({{"docker", "info"}}, {.timeout = std::chrono::seconds(20)}).ok();
    tools.insert(first ? tools.begin() : tools.end(), ImageTool("docker"));
  }
  return tools;
}

std::optional<ImageTool> ImageTool::find_for(const std::string& image) {
  const std::vector<ImageTool> tools = available();
  if (tools.size() > 1 && !names_a_registry(image)) {
    for (const ImageTool& tool : tools) {
      if (tool.inspect(image)) return tool;
    }
  }
  return tools.empty() ? std::nullopt : std::optional(tools[0]);
}

std::string ImageTool::runtime() const {
  if (name_ != "buildah") return name_;
  return find_program("podman") ? "podman" : "";
}

std::optional<ImageInfo> ImageTool::inspect(const std::string& image) const {
  if (image.empty()) return std::nullopt;
  const bool buildah = name_ == "buildah";
  const ProgramResult result = run_program({{name_, "inspect", "--type", "image", "--", image}});
  const Json json = Json::parse(result.out, nullptr, false);
  if (!result.ok() || !(buildah ? json.contains("OCIv1") : json.is_array() && !json.empty())) return std::nullopt;
  ImageInfo info = buildah ? info_from_buildah(json) : info_from_docker(json[0]);
  if (!is_image_id(info.id)) info.id = "sha256:" + info.id;
  return info;
}

ProgramResult ImageTool::pull(Builder& builder, const std::string& image, const std::string& platform) const {
  Program program{{name_, "pull", "--quiet"}};
  if (!platform.empty()) program.arguments.insert(program.arguments.end(), {"--platform", platform});
  if (name_ == "buildah") program.arguments.insert(program.arguments.end(), {"--policy", "always"});
  program.arguments.insert(program.arguments.end(), {"--", image});
  return builder.attempt(program);
}

void ImageTool::pull_or_fail(Builder& builder, const std::string& image, const std::string& platform) const {
  const ProgramResult pulled = pull(builder, image, platform);
  if (!pulled.ok()) builder.fail_with("pull " + image, pulled, Cause::image_pull);
}

std::string ImageTool::pulled_digest(Builder& builder, const std::string& image, const std::string& platform) const {
  std::vector<std::string> digests = inspect(image).value_or(ImageInfo()).digests;
  std::ranges::sort(digests);
  digests.erase(std::unique(digests.begin(), digests.end()), digests.end());
  // One image can have several, such as that of its uncompressed form here, which no registry knows.
  for (const std::string& digest : digests) {
    if (digests.size() == 1 || pull(builder, image_repository(image) + "@" + digest, platform).ok()) return digest;
  }
  builder.fail(Cause::image_pull, fmt::format("{} gives no digest for {}", name_, image),
               "name the image by its digest");
}

void ImageTool::tag(Builder& builder, const std::string& image, const std::string& name) const {
  builder.run("name an image", {{name_, "tag", "--", image, name}});
}

void ImageTool::build(Builder& builder, const ImageBuild& image) const {
  const fs::path file = builder.scratch() / "Containerfile";
  write_file(file, image.containerfile);
  builder.announce("building an image");
  Program program{
      {name_, name_ == "buildah" ? "bud" : "build", "--platform", image.platform, "--file", file, "--tag", image.name}};
  program.arguments.insert(program.arguments.end(), image.options.begin(), image.options.end());
  if (!image.ignore_file.empty() && name_ == "docker") {
    write_file(file.native() + ".dockerignore", read_file(image.ignore_file));
    program.env["DOCKER_BUILDKIT"] = "1";
  } else if (!image.ignore_file.empty()) {
    program.arguments.insert(program.arguments.end(), {"--ignorefile", image.ignore_file});
  }
  // Docker's old builder mounts nothing.
  if (name_ == "docker" && contains(image.containerfile, "--mount=")) program.env["DOCKER_BUILDKIT"] = "1";
  if (name_ == "podman") program.arguments.emplace_back("--force-rm");
  // A step that is found in the cache would bring yesterday's packages to a lock that is being moved on.
  if (builder.options().update) program.arguments.emplace_back("--no-cache");
  program.arguments.push_back(image.context);
  builder.run("build its image", program);
}

void ImageTool::remove(Builder& builder, const std::string& name) const {
  builder.run("remove an image", {{name_, "rmi", "--", name}});
}

void ImageTool::save(Builder& builder, const std::string& name, const fs::path& folder) const {
  Program program{{name_, "push", "--quiet", "--", name, "dir:" + folder.native()}};
  if (name_ == "buildah") program.arguments.insert(program.arguments.begin() + 2, "--disable-compression");
  if (name_ == "docker")
    program = {{"bash", "-co", "pipefail", R"(docker save -- "$0" | tar -x -C "$1")", name, folder}};
  builder.run("read its image's layers", program);
}

void ImageTool::push(Builder& builder, const std::string& name) const {
  builder.announce("pushing " + name);
  builder.run("push " + name, {{name_, "push", "--quiet", "--", name}});
}

void ImageTool::unpack(Builder& builder, const std::string& id, const fs::path& folder) const {
  const fs::path script = builder.scratch() / "unpack.sh";
  write_file(script, kUnpackScript);
  Program program{{"bash", script, name_, id, folder}};
  if (name_ == "buildah" && geteuid() != 0) program.arguments.insert(program.arguments.begin(), {"buildah", "unshare"});
  builder.run("unpack its image", program);
}

}  // namespace shakedown::stack
