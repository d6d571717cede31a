#include "app/sharing/upload.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/sharing/parcel.h"
#include "base/error.h"
#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/walk.h"
#include "base/zip.h"
#include "engine/against/sides.h"
#include "model/approval.h"
#include "model/compile_only.h"
#include "model/file_selection.h"
#include "model/shared_form.h"
#include "report/run/reports.h"
#include "store/history/history.h"
#include "store/history/main_line.h"
#include "store/history/received.h"

namespace shakedown::app {
namespace {

constexpr const char* kUploadIndex = "run.json";
constexpr uint64_t kMostUnpackedBytes = uint64_t{256} << 20;
constexpr size_t kMostUploadedFiles = 20000;

struct EvidenceFile {
  size_t job = 0;
  std::string name;  // below the job's folder
  uint64_t size = 0;
};

// No link is followed, since what lies behind one has not been searched for secrets. Checkpoints stay where they are.
std::vector<EvidenceFile> evidence_files_of(const std::vector<JobRecord>& jobs) {
  std::vector<EvidenceFile> files;
  for (size_t job = 0; job < jobs.size(); ++job) {
    std::vector<std::string> names;
    if (!fs::is_directory(jobs[job].folder)) continue;
    for (FolderWalk walk(jobs[job].folder, {.must_list = false}); walk.next();) {
      const bool is_tool =
          walk.entry().path().filename().native().starts_with('.') || fs::exists(walk.entry().path() / "pyvenv.cfg");
      if (is_tool) walk.skip();
      if (!is_tool && !walk.entry().is_symlink() && walk.entry().is_regular_file()) names.push_back(walk.name());
    }
    const std::vector<FileKind> kinds = kinds_of_files(names, {});
    for (size_t i = 0; i < names.size(); ++i) {
      if (kinds[i] == FileKind::excluded || (kinds[i] == FileKind::checkpoint && names[i].starts_with("shared/")))
        continue;
      files.push_back({job, names[i], fs::file_size(jobs[job].folder / names[i])});
    }
  }
  sort_by(files, [](const EvidenceFile& file) {
    return std::pair(!file.name.ends_with(".log") || file.size > kMostUploadBytes, file.size);
  });
  return files;
}

void write_upload(store::Store& store, const RunRecord& run, std::vector<JobRecord> jobs,
                  const std::vector<EvidenceFile>& files, uint64_t room, const fs::path& file) {
  ZipWriter zip(file);
  std::map<size_t, std::vector<std::string>> left_out;
  size_t count = 0;
  for (const EvidenceFile& each : files) {
    if (each.size > room || 2 * ++count > kMostUploadedFiles) {
      left_out[each.job].push_back(each.name);
      continue;
    }
    room -= each.size;
    zip.add(fmt::format("{}/{}", jobs[each.job].id, each.name), MappedFile(jobs[each.job].folder / each.name).bytes());
  }
  for (const auto& [job, names] : left_out) {
    jobs[job].warnings.push_back(
        fmt::format("{} did not fit into the upload, such as {}", count_of(names.size(), "file"), names.back()));
    // What is left of its programs must not pass for all of them.
    zip.add(fmt::format("{}/{}", jobs[job].id, engine::kProgramsRemoved), "");
  }
  Json index = pack_run(store, run, jobs);
  for (size_t i = 0; i < run.jobs.size(); ++i) {
    if (jobs[i].purpose != Purpose::main) continue;
    for (const HistoryEntry& entry : store::History(store).entries(series_of(jobs[i].spec), kRunsRemembered)) {
      if (entry.job == jobs[i].id) index["jobs"][i]["entry"] = entry;
    }
  }
  zip.add(kUploadIndex, dump_json(index));
  zip.close();
}

void require_plain_name(const std::string& name) {
  const auto parts = split(name, '/');
  const auto is_odd = [](std::string_view part) { return part.empty() || part == "." || part == ".."; };
  if (name != kUploadIndex && (parts.size() < 2 || !parse_int(parts[0]) || std::ranges::any_of(parts, is_odd)))
    reject("the upload has the file \"{}\", which is in no job's folder", name);
}

// Only regular files are ever made, so no name can lead through a link.
void unzip_upload(const fs::path& file, const fs::path& folder) {
  ZipReader zip(file);
  const std::vector<ZipMember> members = zip.members();
  if (members.size() > kMostUploadedFiles) reject("the upload has more than {} files", kMostUploadedFiles);
  uint64_t room = kMostUnpackedBytes;
  std::string piece(size_t{1} << 18, '\0');
  for (const ZipMember& member : members) {
    require_plain_name(member.name);
    if (member.size > room) reject("the upload unpacks to more than {}", format_bytes(kMostUnpackedBytes));
    room -= member.size;
    make_folders((folder / member.name).parent_path());
    const Fd out = open_file(folder / member.name, O_WRONLY | O_CREAT | O_TRUNC);
    zip.open(member);
    while (const size_t count = zip.read(piece)) write_all(out.get(), {piece.data(), count}, member.name);
  }
}

// The sender's entry says which values regressed; all else follows from the job. Only an approval accepts a level.
void enter_in_history(store::Store& store, const JobRecord& job, const Json& sent, Time started) {
  HistoryEntry entry = store::entry_of(job, *job.verdict, std::min(started, current_time()));
  entry.uuid = sent.at("uuid");
  if (sent.contains("entry")) {
    const HistoryEntry theirs = sent["entry"];
    entry.values = theirs.values;
    for (HistoryValue& value : entry.values) value.accepted.clear();
    if (const auto approvals = theirs.metadata.find(kApprovalsKey);
        approvals != theirs.metadata.end() && entry.verdict == Verdict::passed) {
      entry.metadata.insert(*approvals);
      entry.accepted = theirs.accepted;
    }
  }
  store::History(store).import({entry});
  for (const std::string& dimension : job.spec.checks.unsteady_dimensions)
    store::History(store).add_unsteady_dimension(series_of(job.spec), dimension);
}

Json store_upload(store::Store& store, const fs::path& folder, const std::function<bool(const GitState&)>& is_on_main) {
  const Json index = parse_json(read_file(folder / kUploadIndex), kUploadIndex);
  if (index.at("jobs").empty()) reject("the upload has no job");
  const bool admitted = is_on_main(shared_run_from(index.at("run")).git);
  const auto admit = [&](const RunRecord& record, JobRecord& job) {
    if (admitted) return keep_out_if_superseded(store, job, record.git.commit);
    if (job.purpose != Purpose::main) return;
    job.purpose = Purpose::pull_request;
    job.history_notes.emplace_back(
        "it stays out of the server's history, since its commit is not on the server's main branch");
  };
  UnpackedRun run;
  store.transaction([&] {
    run = unpack_run(store, index, {UploadedRun{}}, admit);
    for (const Json& sent : index.at("jobs")) {
      const auto job = std::ranges::find(run.record.jobs, run.ids.at(sent.at("id")), &JobRecord::id);
      if (job == run.record.jobs.end()) continue;
      if (job->purpose == Purpose::main && job->label.empty()) enter_in_history(store, *job, sent, run.record.started);
      if (const fs::path files = folder / std::to_string(sent.at("id").get<JobId>()); fs::is_directory(files))
        fs::rename(files, job->folder);
    }
  });
  if (!run.record.jobs.empty()) report::write_reports(store.load_run(run.record.id));

  Json answer = {
      {"run", store.load_job(run.ids.begin()->second).run}, {"jobs", Json::object()}, {"in_history", admitted}};
  answer["outdated"] = std::ranges::count(run.record.jobs, Purpose::outdated, &JobRecord::purpose);
  for (const auto& [theirs, ours] : run.ids) answer["jobs"][std::to_string(theirs)] = ours;
  return answer;
}

}  // namespace

void pack_upload(store::Store& store, RunId id, const fs::path& file) {
  const RunRecord run = store.load_run(id);
  std::vector<JobRecord> jobs = run.jobs;
  std::ranges::move(store.load_side_jobs(id), std::back_inserter(jobs));
  const std::vector<EvidenceFile> files = evidence_files_of(jobs);
  for (uint64_t room = kMostUnpackedBytes / 2;; room /= 2) {
    write_upload(store, run, jobs, files, room, file);
    if (fs::file_size(file) <= kMostUploadBytes) return;
    if (room < kMostUploadBytes / 8)
      reject("run {} is too large to upload even with few of its files; run fewer jobs at a time", id);
  }
}

Json receive_upload(store::Store& store, std::string_view bytes,
                    const std::function<bool(const GitState&)>& is_on_main) {
  const TempFolder staging(store.home());
  try {
    write_file(staging.path() / "upload", bytes);
    unzip_upload(staging.path() / "upload", staging.path() / "files");
    return store_upload(store, staging.path() / "files", is_on_main);
  } catch (const Json::exception& error) {
    reject("the upload is malformed: {}", error.what());
  } catch (const InputError& error) {
    reject("{}", replace_all(error.what(), staging.path().native() + "/", "the "));
  }
}

}  // namespace shakedown::app
