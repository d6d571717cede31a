// Whether an attempt's folders and logs are still those that it began with. If not, what it did cannot be known.
#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "backend/backend.h"

namespace shakedown::engine {

// These failures are not tried again: a retry would go on from the same files, and hide what happened to them.
bool is_file_trouble(const Failure& failure);
// And these use up no retry.
bool was_cut_by_a_move(const Failure& failure);
// Nothing if the error is the whole machine's, such as a full disk: that ends the run, which can be resumed.
std::optional<Failure> file_trouble_from(const std::exception& error);

class AttemptFiles {
 public:
  explicit AttemptFiles(const backend::Launch& launch) : launch_(launch) {}

  // Makes the folders that are missing, and takes note of them. Throws if it cannot.
  void open(bool has_started);
  // For hosts that are about to write their logs here, or do already.
  void open_logs();
  // `hosts_are_whole`: no host was lost, after which a back end may write its log anew.
  std::optional<Failure> find_trouble(bool hosts_are_whole) const;
  // Of the folders that are the job's to fill, and so perhaps its own to remove: those that are gone at its end.
  Doubts doubt_missing_folders() const;
  // False if a log or a result is something else now, such as a pipe, on which reading would wait for ever.
  bool can_be_read() const { return !find_impostor_of_a_host(); }

 private:
  std::optional<Failure> find_impostor_of_a_host() const;
  std::optional<Failure> find_move() const;

  const backend::Launch& launch_;
  std::optional<Failure> found_on_opening_;
  // Held open, since what was deleted and made again looks the same by its name.
  Fd folder_;
  std::vector<Fd> logs_;
};

}  // namespace shakedown::engine
