#include "stack/python/environment.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/stack/version.h"

namespace shakedown::stack {
namespace {

using Variables = std::map<std::string, std::string>;

constexpr std::string_view kImagePath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

std::string variable_or(const Variables& variables, const std::string& name, std::string_view otherwise = "") {
  const auto found = variables.find(name);
  return found == variables.end() ? std::string(otherwise) : found->second;
}

std::string first_match(std::string_view text, const char* pattern) {
  std::string match;
  RE2::PartialMatch(text, pattern, &match);
  return match;
}

// "3.12" from lib/python3.12 or bin/python3.12; a free-threaded build keeps its "t".
std::string series_in(std::string_view path) { return first_match(path, R"(.*/(?:python|pypy)(\d\.\d+t?)(?:/|$))"); }

Variables read_venv_settings(RootFs& files, const std::string& prefix) {
  Variables settings;
  const std::string text = files.read(prefix + "/pyvenv.cfg").value_or("");
  for (const std::string_view line : split_lines(text)) {
    const size_t equals = line.find('=');
    if (equals != std::string_view::npos) settings[lower(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
  }
  return settings;
}

class EnvironmentFinder {
 public:
  explicit EnvironmentFinder(RootFs& files) : files_(files) {}

  void from_folder(const std::string& folder) {
    if (files_.is_file(folder + "/pyvenv.cfg") || !files_.glob("lib*/p*[0-9]*/*-packages", folder).empty()) {
      from_prefix(folder, "");
    } else if (holds_packages(folder)) {
      from_site(folder);
    } else {
      const bool has_venv = files_.is_file(folder + "/.venv/pyvenv.cfg");
      reject("{} is not a virtual environment, a conda environment or a site-packages folder{}", folder,
             has_venv ? "; did you mean " + folder + "/.venv?" : "");
    }
  }

  void from_path(const Variables& env) {
    const std::string path = variable_or(env, "PATH", kImagePath);
    for (const std::string_view bin : split(path, ':')) {
      for (const char* name : {"python", "python3"}) {
        const RootFs::Entry program = files_.resolve(fmt::format("{}/{}", bin, name));
        if (program.kind != RootFs::Kind::file) continue;
        const std::string series = series_in(program.path);
        if (series.starts_with('2')) continue;
        const std::string beside(folder_of(bin));
        const bool in_venv = files_.is_file(beside + "/pyvenv.cfg");
        if (!in_venv && !series.empty()) {
          add_site(fmt::format("{}/.local/lib/python{}/site-packages", variable_or(env, "HOME", "/root"), series));
        }
        from_prefix(in_venv ? beside : std::string(folder_of(folder_of(program.path))), series);
        // Where a version manager's shim leads is not written in it, and the next on PATH is another Python.
        if (!found_.sites.empty() || bin.ends_with("/shims")) return;
      }
    }
  }

  PythonEnvironment finish(const Variables& env) {
    const std::string python_path = variable_or(env, "PYTHONPATH");
    for (const std::string_view folder : split(python_path, ':')) {
      if (folder.starts_with('/')) add_to_path(std::string(folder));
    }
    // A path file can name a further site, so the list grows meanwhile.
    for (size_t i = 0; i < found_.sites.size(); ++i) read_path_files(std::string(found_.sites[i]));
    return std::move(found_);
  }

 private:
  bool holds_packages(const std::string& folder) {
    return folder.ends_with("-packages") ||
           std::ranges::any_of(std::array{"*.*-info", "*/__init__.py", "*.so", "*/*.so"},
                               [&](auto* glob) { return !files_.glob(glob, folder).empty(); });
  }

  void add_once(std::vector<std::string>& folders, const std::string& folder) {
    const RootFs::Entry entry = files_.resolve(folder);
    if (entry.kind == RootFs::Kind::folder && std::ranges::count(folders, entry.path) == 0)
      folders.push_back(entry.path);
  }

  void add_site(const std::string& folder) { add_once(found_.sites, folder); }

  void add_to_path(const std::string& folder) {
    const bool is_site = folder.ends_with("-packages") || !files_.glob("*.dist-info", folder).empty();
    add_once(is_site ? found_.sites : found_.source_folders, folder);
  }

  // Debian and Red Hat both put what pip installs for /usr under /usr/local.
  void add_sites_of(const std::string& prefix, const std::string& series) {
    const bool system = prefix == "/usr";
    for (const std::string& base : system ? std::vector<std::string>{"/usr/local", prefix} : std::vector{prefix}) {
      for (const std::string& site : files_.glob(fmt::format("lib*/p*y*{}/*-packages", series), base)) add_site(site);
    }
    if (system) add_site("/usr/lib/python3/dist-packages");
  }

  void find_interpreter(const std::string& prefix, const std::string& series) {
    const Variables settings = read_venv_settings(files_, prefix);
    for (const std::string& name : {"python" + series, std::string("python3"), std::string("python")}) {
      const RootFs::Entry program = files_.resolve(fmt::format("{}/bin/{}", prefix, name));
      const std::string own = series_in(program.path);
      if (program.kind != RootFs::Kind::file || (!own.empty() && own != series)) continue;
      found_.interpreter = program.path;
      break;
    }
    const std::string header =
        files_.read(fmt::format("{}/include/python{}/patchlevel.h", prefix, series)).value_or("");
    for (const std::string& text : {variable_or(settings, "version_info"), variable_or(settings, "version"),
                                    first_match(header, R"(define PY_VERSION\s+"([^"]+))"), series}) {
      if (found_.version.empty()) found_.version = first_match(text, R"(^(\d+\.\d+(?:\.\d+)?))");
    }
    found_.implementation = variable_or(settings, "implementation", found_.implementation);
  }

  // The newest, where there are several: conda links python3.1 to python3.12, for one.
  std::string series_of(const std::string& prefix) {
    for (const char* name : {"/bin/python3", "/bin/python"}) {
      std::string series = series_in(files_.resolve(prefix + name).path);
      if (!series.empty() && !files_.glob(fmt::format("lib*/p*y*{}", series), prefix).empty()) return series;
    }
    std::string newest;
    for (const std::string& site : files_.glob("lib*/p*/*-packages", prefix)) {
      const std::string series = series_in(site);
      if (newest.empty() || Version::parse(series) > Version::parse(newest)) newest = series;
    }
    return newest;
  }

  void from_prefix(const std::string& prefix, std::string series) {
    if (series.empty()) series = series_of(prefix);
    add_sites_of(prefix, series);
    if (found_.sites.empty()) return;
    find_interpreter(prefix, series);
    const Variables settings = read_venv_settings(files_, prefix);
    if (lower(variable_or(settings, "include-system-site-packages")) == "true") {
      add_sites_of(std::string(folder_of(variable_or(settings, "home"))), series);
    }
  }

  void from_site(const std::string& site) {
    add_site(site);
    if (const std::string series = series_in(folder_of(site)); !series.empty())
      return find_interpreter(std::string(folder_of(folder_of(folder_of(site)))), series);
    // What `pip install --target` leaves says which Python it is for only in its wheels' tags.
    for (const std::string& wheel : files_.glob("*.dist-info/WHEEL", site)) {
      const std::string minor = first_match(files_.read(wheel).value_or(""), R"(Tag: cp3(\d+)-cp3)");
      if (found_.version.empty() && !minor.empty()) found_.version = "3." + minor;
    }
  }

  void read_path_files(const std::string& site) {
    for (const std::string& file : files_.glob("*.pth", site)) {
      const std::string text = files_.read(file).value_or("");
      for (std::string_view line : split_lines(text)) {
        line = trim(line);
        if (line.starts_with("import")) {
          const std::string added = first_match(line, R"(addsitedir\(\s*["'](/[^"']+))");
          if (!added.empty()) add_site(added);
        } else if (!line.empty() && !line.starts_with('#')) {
          add_to_path(line.starts_with('/') ? std::string(line) : fmt::format("{}/{}", site, line));
        }
      }
    }
  }

  RootFs& files_;
  PythonEnvironment found_;
};

}  // namespace

std::string PythonEnvironment::minor_version() const {
  return version.substr(0, version.find('.', version.find('.') + 1));
}

MarkerValues PythonEnvironment::marker_values(const std::string& machine) const {
  MarkerValues values{{"os_name", "posix"},
                      {"sys_platform", "linux"},
                      {"platform_system", "Linux"},
                      {"platform_machine", machine},
                      {"platform_python_implementation", implementation},
                      {"implementation_name", lower(implementation)}};
  if (version.empty()) return values;
  values["python_version"] = minor_version();
  // A patch level that is not known is taken to be a late one, which asks the least of the packages.
  values["python_full_version"] = version == minor_version() ? version + ".99" : version;
  if (implementation == "CPython") values["implementation_version"] = values["python_full_version"];
  return values;
}

std::vector<std::string> PythonEnvironment::search_path() const {
  std::vector<std::string> folders = sites;
  folders.insert(folders.end(), source_folders.begin(), source_folders.end());
  return folders;
}

PythonEnvironment find_environment(RootFs& files, const std::string& folder, const Variables& env) {
  EnvironmentFinder finder(files);
  if (folder.empty()) {
    finder.from_path(env);
    return finder.finish(env);
  }
  const RootFs::Entry entry = files.resolve((files.is_image() ? fs::path(folder) : fs::absolute(folder)).string());
  if (entry.kind == RootFs::Kind::loop) reject("{} is a loop of symbolic links", folder);
  if (entry.kind != RootFs::Kind::folder)
    reject("there is no folder {}{}", folder, files.is_image() ? " in the image" : "");
  finder.from_folder(entry.path);
  return finder.finish(env);
}

}  // namespace shakedown::stack
