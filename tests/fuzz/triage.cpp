// Any bytes as the logs of three hosts, and as one merged log. The first byte picks how the hosts ended.
#include "judge/triage/triage.h"

#include <cstdlib>

#include "base/text.h"
#include "evidence/clues/log_scan.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace shakedown;
  if (size == 0) return 0;
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);

  evidence::ClueCollector collector("");
  int piece = 0;
  for (const std::string_view log : split(bytes, '\f')) collector.feed(piece++ % 3, "log", log);
  const auto clues = collector.finish();
  judge::diagnose(*clues, {});

  const std::optional<protocol::HostResult> ends[] = {
      std::nullopt, protocol::HostResult{.status = 1}, protocol::HostResult{.status = 137},
      protocol::HostResult{.status = 143, .stopped_by = protocol::StoppedBy::engine},
      protocol::HostResult{.status = 0}};
  const judge::Circumstances one_failed{.hosts = {ends[data[0] % 4], ends[data[0] / 4 % 5], ends[data[0] / 20 % 5]}};
  if (judge::triage(*clues, one_failed).cause == Cause::none) std::abort();

  evidence::Clues merged{.catalogue = evidence::Catalogue::load()};
  evidence::ClueScan scan(*merged.catalogue, std::nullopt, "log");
  scan.scanner().feed(bytes);
  scan.scanner().finish();
  for (evidence::MachineClues& machine : scan.finish()) {
    machine.log.host = machine.number.value_or(evidence::LogClues::kNoHost);
    merged.logs.push_back(std::move(machine.log));
  }
  judge::diagnose(merged, {});
  return 0;
}
