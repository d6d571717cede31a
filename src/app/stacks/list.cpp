#include "app/stacks/list.h"

#include "app/stacks/subject.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/process.h"
#include "base/text.h"
#include "model/stack/prepared.h"
#include "stack/build/lock.h"
#include "stack/check/check.h"
#include "stack/image/unpack.h"
#include "stack/python/listing.h"
#include "store/encoding.h"
#include "store/store.h"

namespace shakedown::app {
namespace {

StackListing listing_of_lock(const stack::Lock& lock) {
  StackListing listing{.python = lock.python, .platform = lock.platform, .image = lock.image, .servers = lock.servers};
  listing.extent = StackListing::Extent::frozen;  // pip is added to every environment, outside its lock
  for (const auto& [name, version] : stack::packages_of(lock)) listing.packages[name].version = version;
  for (const stack::LockedPackage& package : lock.packages) {
    const stack::Origin& origin = package.origin;
    listing.packages[package.name].source = !origin.git.empty()   ? origin.git + "@" + origin.commit
                                            : origin.path.empty() ? package.url
                                                                  : origin.path;
  }
  return listing;
}

// The versions are those that the job saw; its lock adds where each came from.
StackListing listing_of_job(const Provenance& seen, const StackSubject& subject) {
  if (!seen.packages) reject("job {} has not run, so its stack was not observed", subject.word);
  const auto lock = seen.lock.empty() ? std::nullopt : stack::find_lock(subject.options.home, seen.lock);
  StackListing locked = lock ? listing_of_lock(*lock) : StackListing{};
  StackListing listing{
      .python = seen.python, .platform = locked.platform, .image = seen.image, .servers = seen.servers};
  for (const auto& [name, version] : *seen.packages) {
    listing.packages[name] = {version, locked.packages[name].version == version ? locked.packages[name].source : ""};
  }
  return listing;
}

StackListing listing_of_stack(const StackSubject& subject, const Caller& caller) {
  const JobSpec& job = subject.jobs.front();
  if (subject.jobs.size() > 1) {
    caller.warn(fmt::format("stack \"{}\" takes {} forms; this is that of {}, and -k picks another", subject.word,
                            subject.jobs.size(), job.name));
  }
  if (is_system_stack(job)) return stack::list_folder("", "", {{"PATH", get_env("PATH").value_or("")}});
  std::string id = stack::last_lock(job, subject.options);
  if (id.empty()) {
    stack::PrepareOptions options = subject.options;
    options.inspect = [](const fs::path&, const stack::CheckOptions&) {};  // a broken stack can still be shown
    const PreparedStack prepared = stack::prepare(job, options);
    if (prepared.failure) throw_build_failure(*prepared.failure);
    id = prepared.lock;
  }
  if (id.empty()) reject("stack \"{}\" has no lock; `shakedown stack build {}` says why", subject.word, subject.word);
  return listing_of_lock(stack::find_lock(subject.options.home, id).value());
}

StackListing listing_of_file(const std::string& word) {
  const std::string text = read_file(word == "-" ? "/dev/stdin" : word);
  if (trim(text).starts_with('{')) return listing_of_lock(stack::parse_resolution(text, word).lock);
  return stack::parse_listing(text, word == "-" ? "standard input" : word);
}

StackListing listing_of_subject(const StackSubject& subject, const Caller& caller) {
  switch (subject.kind) {
    case StackSubject::Kind::stack:
      return listing_of_stack(subject, caller);
    case StackSubject::Kind::job:
      return listing_of_job(store::Store(subject.options.home).load_job(parse_int(subject.word).value()).provenance,
                            subject);
    case StackSubject::Kind::lock:
      return listing_of_lock(stack::find_lock(subject.options.home, subject.word).value());
    case StackSubject::Kind::file:
      return listing_of_file(subject.word);
    case StackSubject::Kind::image: {
      const stack::UnpackedImage image = stack::unpack_image(subject.word, subject.options);
      StackListing listing = stack::list_folder("", image.root, image.env);
      listing.image = image.image;
      return listing;
    }
    default:
      const auto seen = store::read_provenance(subject.word);
      return seen ? listing_of_job(*seen, subject) : stack::list_folder(subject.word);
  }
}

StackListing list_stack_subject(const StackSubject& subject, const Caller& caller) {
  StackListing listing = listing_of_subject(subject, caller);
  if (listing.label.empty()) listing.label = (subject.kind == StackSubject::Kind::job ? "job " : "") + subject.word;
  for (const std::string& warning : listing.warnings) caller.warn(printable_line(warning));
  return listing;
}

}  // namespace

StackListing list_stack(const std::string& word, const Selection& selection, const Caller& caller) {
  return list_stack_subject(find_stack_subject(word, selection, caller), caller);
}

ListingDiff compare_stacks(const std::string& before, const std::string& after, const Selection& selection,
                           const Caller& caller) {
  if (before == "-" && after == "-") reject("only one of the two can come from standard input");
  const StackSubject old_side = find_stack_subject(before, selection, caller);
  const StackSubject new_side = find_stack_subject(after, selection, caller);
  const StackListing old_listing = list_stack_subject(old_side, caller);
  return stack::compare_listings(old_listing, list_stack_subject(new_side, caller));
}

}  // namespace shakedown::app
