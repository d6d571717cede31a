#include "stack/image/package_layer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "base/walk.h"
#include "stack/build/resolver.h"
#include "stack/build/uv.h"

namespace shakedown::stack {
namespace {

// The argument is a file of paths, each ended by a zero byte. A package's folder goes once it holds no file, or Python
// would still import it, as a namespace.
constexpr const char* kRemoveFilesScript = R"(import os, shutil, sys
paths = open(sys.argv[1], "rb").read().split(b"\0")[:-1]
for path in paths:
    if os.path.lexists(path) and not os.path.isdir(path):
        os.remove(path)
for folder in sorted({os.path.dirname(path) for path in paths}, reverse=True):
    shutil.rmtree(folder + b"/__pycache__", ignore_errors=True)
    while b"-packages/" in folder and os.path.isdir(folder) and not os.listdir(folder):
        os.rmdir(folder)
        folder = os.path.dirname(folder)
os.remove(sys.argv[1])
)";

// Where `pip install` would put things in the image.
struct InstallPlaces {
  std::string site;
  std::string prefix;
  std::string python;
};

InstallPlaces install_places(Builder& builder, const ImageContents& image) {
  const PythonEnvironment& python = image.python;
  if (python.interpreter.empty() || python.version.empty()) {
    builder.fail("the image has no Python on its PATH",
                 "Python packages need one; use another image, or install it in a Containerfile");
  }
  const auto own =
      std::ranges::find_if(python.sites, [](const std::string& site) { return !contains(site, "/.local/"); });
  InstallPlaces places{.site = own == python.sites.end() ? python.sites.at(0) : *own, .python = python.interpreter};
  if (places.site == "/usr/lib/python3/dist-packages") {  // Debian's own; pip has not been used yet
    places.site = fmt::format("/usr/local/lib/python{}/dist-packages", python.minor_version());
  }
  places.prefix = folder_of(folder_of(folder_of(places.site)));
  if (RootFs(image.root).is_file(places.prefix + "/pyvenv.cfg")) places.python = places.prefix + "/bin/python";
  return places;
}

// An environment here of the image's Python version, which only seems to have the image's packages.
Interpreter stand_in_for(Builder& builder, const ImageContents& image) {
  install_places(builder, image);
  const fs::path folder = builder.scratch() / "image";
  Interpreter python =
      make_virtual_environment(builder, obtain_interpreter(builder, image.python.minor_version()), folder);
  const fs::path site = folder / "lib" / ("python" + python.minor_version()) / "site-packages";
  RootFs files(image.root);
  for (const Distribution& found : image.distributions) {
    if (!found.damage.empty() || !Version::parse(found.version) || !is_package_name(found.name)) continue;
    const fs::path info = site / fmt::format("{}-{}.dist-info", replace_all(found.name, "-", "_"),
                                             Version::parse(found.version)->to_string());
    make_folders(info);
    write_file(info / "METADATA", files.read(found.metadata).value_or(""));
    write_file(info / "RECORD", "");
  }
  return python;
}

// The files of the packages that the lock replaces.
std::string replaced_files(const ImageContents& image, const Lock& lock) {
  RootFs files(image.root);
  std::string list;
  for (const Distribution& found : image.distributions) {
    if (std::ranges::count(lock.packages, found.name, &LockedPackage::name) == 0) continue;
    for (const RecordedFile& file : read_record(files, found)) list += file.path + '\0';
  }
  return list;
}

// uv writes the path of the Python that installed them, on the first line or, for an awkward path, on the second.
void point_scripts_at(const fs::path& bin, const std::string& installer, const std::string& python) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(bin, ignored)) {
    const std::string text = entry.is_regular_file() ? read_file(entry) : "";
    if (!text.starts_with("#!") || !contains(text, installer)) continue;
    write_file(entry, replace_all(text, installer, python), 0777);
  }
}

void make_readable_by_all(const fs::path& folder) {
  for (FolderWalk walk(folder); walk.next();) {
    const fs::directory_entry& entry = walk.entry();
    if (entry.is_symlink()) continue;
    const bool executable = (entry.status().permissions() & fs::perms::owner_exec) != fs::perms::none;
    fs::permissions(entry, static_cast<fs::perms>(executable ? 0755 : 0644));
  }
}

}  // namespace

std::vector<LockedPackage> resolve_for_image(Builder& builder, const ImageContents& image, const Recipe& recipe,
                                             const Lock& kept) {
  return resolve_on_top(builder, recipe, stand_in_for(builder, image), kept);
}

std::string stage_packages(Builder& builder, const ImageContents& image, const Lock& lock, const fs::path& context) {
  const InstallPlaces places = install_places(builder, image);
  const fs::path prefix = context / "prefix";
  const Interpreter python = make_virtual_environment(
      builder, obtain_interpreter(builder, image.python.minor_version()), builder.scratch() / "empty");
  install_packages(builder, lock, python, {"--prefix", prefix});
  const fs::path library = prefix / "lib" / ("python" + python.minor_version());
  fs::rename(library / "site-packages", context / "site");
  for (const fs::path& leftover : {library, prefix / ".lock"}) remove_tree(leftover);
  point_scripts_at(prefix / "bin", python.program, places.python);
  make_readable_by_all(context);

  std::string steps;
  if (const std::string replaced = replaced_files(image, lock); !replaced.empty()) {
    write_file(context / "replaced", replaced);
    const Json remove = {places.python, "-I", "-S", "-B", "-c", kRemoveFilesScript, "/.shakedown-replaced"};
    steps = fmt::format("COPY replaced /.shakedown-replaced\nRUN {}\n", dump_json(remove));
  }
  steps += fmt::format("COPY {}\n", dump_json(Json::array({"site", places.site + "/"})));
  // One by one, since the image may have a link where the packages have a folder.
  for (const auto& entry : fs::directory_iterator(prefix)) {
    const std::string name = entry.path().filename();
    if (entry.is_directory() && fs::is_empty(entry)) continue;
    steps += fmt::format("COPY {}\n", dump_json(Json::array({"prefix/" + name, places.prefix + "/" + name})));
  }
  return steps;
}

}  // namespace shakedown::stack
