#include "stack/image/publish.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "model/image_names.h"
#include "stack/image/reference.h"
#include "stack/image/registry.h"

namespace shakedown::stack {
namespace {

std::string digest_of(std::string_view manifest) { return "sha256:" + sha256_hex(manifest); }

std::string platform_of(const Json& descriptor) {
  const Json platform = descriptor.value("platform", Json::object());
  return platform.value("os", "") + "/" + platform.value("architecture", "");
}

std::string index_of(const Json& descriptors, const Json& annotations = {}) {
  Json index = {
      {"schemaVersion", 2}, {"mediaType", "application/vnd.oci.image.index.v1+json"}, {"manifests", descriptors}};
  if (!annotations.empty()) index["annotations"] = annotations;
  return dump_json(index);
}

class TagPublisher {
 public:
  TagPublisher(Builder& builder, Publication& publication, const TagMover& mover)
      : builder_(builder), registries_(builder), publication_(publication), mover_(mover) {}

  void publish(const std::map<std::string, std::string>& images) {
    for (const auto& [platform, image] : images) add(platform, without_tag(image), images.size());
    if (whole_.size() != images.size() || std::ranges::count(whole_, whole_[0]) != std::ssize(whole_)) whole_.clear();
    publication_.digest = whole_.empty() ? digest_of(index_of(descriptors_)) : image_digest(whole_[0]);

    std::map<std::string, std::vector<std::string>> by_repository;
    for (const std::string& tag : publication_.tags) by_repository[image_repository(tag)].push_back(tag);
    // What is likely to fail comes before any tag has moved.
    for (const auto& [repository, tags] : by_repository) {
      builder_.announce("copying its image to " + repository);
      for (const std::string& image : whole_.empty() ? parts_ : std::vector{whole_[0]})
        registries_.copy(image, fmt::format("{}@{}", repository, image_digest(image)));
    }
    for (const auto& [repository, tags] : by_repository) move(repository, tags);
    publication_.state = publication_.reason.empty() ? PublicationState::published : PublicationState::overtaken;
  }

 private:
  // An index from elsewhere may list platforms that nothing has tested, and is then taken apart.
  void add(const std::string& platform, const std::string& image, size_t platforms) {
    const std::string bytes = registries_.manifest(image);
    const Json manifest = Json::parse(bytes);
    if (!manifest.contains("manifests")) {
      descriptors_.push_back(
          {{"mediaType", manifest.value("mediaType", "application/vnd.oci.image.manifest.v1+json")},
           {"digest", digest_of(bytes)},
           {"size", bytes.size()},
           {"platform", {{"os", "linux"}, {"architecture", platform.substr(platform.find('/') + 1)}}}});
      parts_.push_back(image);
      whole_.push_back(image);
      return;
    }
    std::vector<Json> listed = manifest["manifests"];
    std::erase_if(listed, [](const Json& entry) { return platform_of(entry) == "unknown/unknown"; });  // attestations
    if (listed.size() == platforms) whole_.push_back(image);
    std::erase_if(listed, [&](const Json& entry) { return platform_of(entry) != platform; });
    if (listed.size() != 1) {
      builder_.fail(fmt::format("{} has {} for {}", image, count_of(listed.size(), "image"), platform),
                    "which one was tested is not known; name it by its own digest");
    }
    descriptors_.push_back(listed[0]);
    parts_.push_back(image_repository(image) + "@" + listed[0].at("digest").get<std::string>());
  }

  void move(const std::string& repository, std::vector<std::string> tags) {
    const Fd held = builder_.wait_for(builder_.cached("notes") / (sha256_hex(repository).substr(0, 16) + ".busy"));
    const std::string place = fmt::format("{}:{}", repository, kRecordTag);
    TagRecord record = read_tag_record(Json::parse(registries_.find_manifest(place).value_or("{}")));
    std::erase_if(tags, [&](const std::string& tag) {
      const auto [last, fresh] = record.try_emplace(tag.substr(repository.size() + 1), mover_);
      if (fresh || !is_later(last->second, mover_, builder_.source())) {
        last->second = mover_;
        return false;
      }
      const std::string& commit = last->second.commit;
      publication_.reason +=
          fmt::format("{}{} was moved by a later run ({}started {})", publication_.reason.empty() ? "" : "; ", tag,
                      commit.empty() ? "" : fmt::format("of {:.12}, ", commit), format_time(last->second.started));
      return true;
    });
    if (tags.empty()) return;
    // Record, then act.
    registries_.put_index(index_of(descriptors_, tag_record_annotations(record)), place);
    for (const std::string& tag : tags) {
      whole_.empty() ? registries_.put_index(index_of(descriptors_), tag)
                     : registries_.copy(fmt::format("{}@{}", repository, publication_.digest), tag);
      if (const std::string found = digest_of(registries_.manifest(tag)); found != publication_.digest)
        builder_.fail(fmt::format("{} is {} just after it was pushed", tag, found),
                      "something else moves this tag too");
      publication_.moved.push_back(tag);
    }
  }

  Builder& builder_;
  Registries registries_;
  Publication& publication_;
  const TagMover& mover_;
  Json descriptors_ = Json::array();  // one for each platform,
  std::vector<std::string> parts_;    // and where each is
  std::vector<std::string> whole_;  // if not empty: the image that has just these platforms, and gets the tags as it is
};

}  // namespace

void move_tags(Publication& publication, const std::map<std::string, std::string>& images, const TagMover& mover,
               const fs::path& source, const PrepareOptions& options) {
  Builder builder(publication.stack, source, options);
  publication.state = PublicationState::failed;
  publication.reason.clear();
  publication.moved.clear();
  try {
    TagPublisher(builder, publication, mover).publish(images);
  } catch (const BuildError& error) {
    const fs::path& log = error.failure().file;
    publication.reason = log.empty() ? error.what() : fmt::format("{} (see {})", error.what(), log.native());
  } catch (const Json::exception& error) {
    publication.reason = fmt::format("the registry sent a manifest that cannot be read: {}", error.what());
  }
}

}  // namespace shakedown::stack
