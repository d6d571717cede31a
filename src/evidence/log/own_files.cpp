#include "evidence/log/own_files.h"

#include <algorithm>
#include <system_error>

#include "base/text.h"
#include "evidence/log/input.h"
#include "evidence/log/scanner.h"

namespace shakedown::evidence {
namespace {

// The host that wrote to a file has seen it change, whatever a host that started later or ended sooner saw.
void keep_agreed(protocol::EarlierFiles& agreed, const protocol::EarlierFiles& seen) {
  std::erase_if(agreed, [&](const auto& file) { return !seen.contains(file.first); });
  for (auto& [name, size] : agreed) size = std::min(size, seen.at(name));
}

void start_at(FoundFile& file, int64_t start) {
  Input input(file.path);
  const std::string_view head = trim(input.head());
  // A document means something only as a whole.
  if (head.starts_with('<') || head.starts_with("{\n") || head.starts_with("[\n") || head.starts_with("[{")) return;
  if (!input.is_verbatim() || looks_binary(input.head()) || contains(file.name, "tfevents")) {
    file.start = start;
    return;
  }
  // From the start of the line, if the job finished one that was begun.
  for (int64_t done = 0; done < start;) {
    const std::string_view piece = input.next().substr(0, start - done);
    if (piece.empty()) break;
    if (const size_t last = piece.rfind('\n'); last != std::string_view::npos)
      file.start = done + static_cast<int64_t>(last) + 1;
    file.lines_before += static_cast<int64_t>(count_newlines(piece));
    done += std::ssize(piece);
  }
}

}  // namespace

OwnFiles::OwnFiles(const fs::path& folder, std::span<const std::optional<protocol::HostResult>> results) {
  for (int host = 0; host < std::ssize(results); ++host) {
    const auto& result = results[host];
    if (!result) continue;
    earlier_[host] = result->earlier_output;
    const auto [shared, is_first] = earlier_.try_emplace(std::nullopt, result->earlier_shared);
    if (!is_first) keep_agreed(shared->second, result->earlier_shared);
  }
  const std::string copies = read_file_if_exists(folder / protocol::kEarlierCopiesName).value_or("");
  for (const std::string_view name : split(copies, '\0'))
    earlier_[std::nullopt][std::string(name)] = protocol::kWholeFile;
}

OwnFiles OwnFiles::of_attempt(const fs::path& folder) {
  std::vector<std::optional<protocol::HostResult>> results;
  std::error_code ignored;
  for (int host = 0; fs::exists(folder / protocol::log_name(host), ignored) ||
                     fs::exists(folder / protocol::result_name(host), ignored);
       ++host) {
    protocol::HostResult result;
    const bool whole = protocol::decode(read_file_if_exists(folder / protocol::result_name(host)).value_or(""), result);
    results.push_back(whole ? std::optional(std::move(result)) : std::nullopt);
  }
  return {folder, results};
}

void OwnFiles::keep(std::vector<FoundFile>& files, const std::string& cited_as, std::optional<int> host) const {
  const auto earlier = earlier_.find(host);
  if (earlier == earlier_.end() || earlier->second.empty()) return;
  const auto earlier_bytes = [&](const FoundFile& file) -> int64_t {
    if (!file.name.starts_with(cited_as + "/")) return 0;
    const auto found = earlier->second.find(file.name.substr(cited_as.size() + 1));
    return found == earlier->second.end() ? 0 : found->second;
  };
  std::erase_if(files, [&](const FoundFile& file) { return earlier_bytes(file) == protocol::kWholeFile; });
  for (FoundFile& file : files) {
    if (const int64_t start = earlier_bytes(file); start > 0) start_at(file, start);
  }
}

}  // namespace shakedown::evidence
