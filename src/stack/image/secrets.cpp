#include "stack/image/secrets.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "model/credentials.h"
#include "model/key_or_path.h"

namespace shakedown::stack {
namespace {

// A shorter one is in most images by chance.
constexpr size_t kShortestSoughtSecret = 8;
// A part may be a stock word, such as the password "anonymous".
constexpr size_t kShortestSoughtPart = 16;

fs::path secret_file(const Builder& builder, const std::string& written) {
  if (written.starts_with("~/")) return fs::path(get_env("HOME").value_or("/")) / written.substr(2);
  return builder.source() / written;
}

std::string secret_value(Builder& builder, const std::string& id, const BuildSecret& secret) {
  // CI systems give an empty variable for a secret that they do not have.
  if (!secret.env.empty() && get_env(secret.env).value_or("").empty())
    builder.fail(fmt::format("the build secret {} needs the variable {}", id, secret.env), "set " + secret.env);
  if (!secret.env.empty()) return get_env(secret.env).value_or("");
  const fs::path file = secret_file(builder, secret.file);
  if (std::error_code ignored; !fs::is_regular_file(file, ignored))
    builder.fail(file.native() + " is not a file", fmt::format("the build secret {} needs it", id));
  return read_file(file);
}

std::optional<std::string> secret_in_image(Images& images, const std::string& name,
                                           const std::multimap<std::string, std::string>& values) {
  Builder& builder = images.builder();
  builder.announce("searching its image for its secrets");
  const TempFolder layers(builder.scratch());
  images.tool().save(builder, name, layers.path());
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(layers.path())) {
    if (!entry.is_regular_file()) continue;
    if (auto id = find_secret(entry, values)) return id;
  }
  return std::nullopt;
}

}  // namespace

std::string secret_mounts(const StackSpec& spec) {
  std::string mounts = spec.build_ssh ? "--mount=type=ssh " : "";
  for (const auto& [id, secret] : spec.build_secrets) mounts += fmt::format("--mount=type=secret,id={} ", id);
  return mounts;
}

std::vector<std::string> credentials_inside(const std::string& secret) {
  static const RE2 kSetting(R"((?i)(client_secret|passw(?:or)?d|token|secret|auth|(?:api|access)[-_]?key))"
                            R"(["']?(?:[ \t]*[=:][ \t]*|[ \t]+)["']?([^\s"',$]+))",
                            RE2::Latin1);
  std::vector<std::string> parts = credentials_in(secret);
  std::string name;
  std::string value;
  for (re2::StringPiece rest(secret); RE2::FindAndConsume(&rest, kSetting, &name, &value);) {
    // That in a login of gcloud's is public, and in every image that has gcloud.
    if (name == "client_secret") continue;
    if (value.size() >= kShortestSoughtSecret && !contains(value, "://") && !is_a_path(value)) parts.push_back(value);
  }
  return parts;
}

std::optional<std::string> find_secret(const fs::path& file, const std::multimap<std::string, std::string>& values) {
  constexpr size_t kChunk = size_t{1} << 20;
  size_t longest = 0;
  for (const auto& [id, value] : values) longest = std::max(longest, value.size());
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> stream(gzopen(file.c_str(), "rbe"), gzclose);
  for (std::string text; stream;) {
    const size_t kept = text.size();
    text.resize(kept + kChunk);
    const int count = gzread(stream.get(), text.data() + kept, kChunk);
    int status = Z_OK;
    gzerror(stream.get(), &status);
    if (count < 0 || status != Z_OK) break;
    if (count == 0) return std::nullopt;
    text.resize(kept + static_cast<size_t>(count));
    for (const auto& [id, value] : values) {
      if (memmem(text.data(), text.size(), value.data(), value.size()) != nullptr) return id;
    }
    text.erase(0, text.size() - std::min(text.size(), longest));
  }
  throw SystemError("cannot read the layer " + file.native());
}

void build_with_secrets(Images& images, const StackSpec& spec, ImageBuild image) {
  Builder& builder = images.builder();
  if (spec.build_ssh) {
    if (get_env("SSH_AUTH_SOCK").value_or("").empty())
      builder.fail("\"build_ssh\" needs an ssh agent, and SSH_AUTH_SOCK is not set", "start one, and ssh-add the key");
    image.options.insert(image.options.end(), {"--ssh", "default"});
  }
  std::multimap<std::string, std::string> sought;
  for (const auto& [id, secret] : spec.build_secrets) {
    const std::string value(trim(secret_value(builder, id, secret)));
    builder.hide(value);
    if (value.size() >= kShortestSoughtSecret) {
      sought.emplace(id, value);
    } else {
      builder.warn(fmt::format("the build secret {} is too short to be searched for in its image", id));
    }
    for (const std::string& part : credentials_inside(value)) {
      builder.hide(part);
      if (part.size() >= kShortestSoughtPart) sought.emplace(id, part);
    }
    const std::string source =
        secret.env.empty() ? "src=" + secret_file(builder, secret.file).native() : "env=" + secret.env;
    image.options.insert(image.options.end(), {"--secret", fmt::format("id={},{}", id, source)});
  }
  if (sought.empty()) return images.tool().build(builder, image);

  // An image that has its name is used again, also after a kill.
  const std::string name = image.name;
  image.name += "-unchecked";
  images.tool().build(builder, image);
  const auto leaked = secret_in_image(images, image.name, sought);
  if (!leaked) images.tool().tag(builder, image.name, name);
  images.tool().remove(builder, image.name);
  if (!leaked) return;
  builder.fail(
      fmt::format("a layer of the image holds the build secret {}, so it was removed and not pushed", *leaked),
      "read a secret only in the RUN step that mounts it, copy it nowhere, and keep its file out of the context");
}

}  // namespace shakedown::stack
