// What the `history` commands share: their group, and their options.
#pragma once

#include "app/history/series.h"
#include "cli/command.h"

namespace shakedown::cli {

Command history_group(Command& root);

// The values must outlive the command.
void add_table_options(Command& command, app::TableHints& hints);
void add_series_options(Command& command, app::SeriesRequest& request);

}  // namespace shakedown::cli
