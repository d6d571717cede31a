// A badge: how a chosen part of the board stands, as a small picture.
#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "model/names.h"
#include "report/run/state.h"
#include "service/views/board.h"

namespace shakedown::service::views {
namespace {

struct BadgeMessage {
  std::string text;
  std::string_view colour;
};

bool is_chosen(const BoardRow& row, const BadgeChoice& choice) {
  const auto fits = [](const std::string& wanted, const std::string& value) {
    return wanted.empty() || wanted == value;
  };
  const store::JobSummary& job = row.job;
  return !row.retired && fits(canonical_name(choice.job), job.series) && fits(choice.test, job.test) &&
         fits(choice.stack, job.stack) && fits(choice.target, job.target) && fits(choice.owner, job.owner) &&
         (choice.tag.empty() || std::ranges::count(job.tags, choice.tag) > 0);
}

BadgeMessage badge_message(const Board& board, const BadgeChoice& choice) {
  using enum report::JobState;
  size_t all = 0, good = 0, broken = 0, open = 0;
  bool is_stale = false;
  for (const BoardRow& row : board.rows) {
    if (!is_chosen(row, choice)) continue;
    const store::PastJob& job = row.standing.decisive;
    const report::JobState state =
        job.accepted ? passed : report::state_of(job.verdict, job.quarantined, job.comparison);
    if (state == quarantined) continue;
    ++all;
    is_stale |= !board.main_commit.empty() && job.commit != board.main_commit;
    const bool is_good = state == passed && !row.missed_its_last_turn() && !row.failed_rerun;
    ++(state == failed || state == regressed ? broken : is_good ? good : open);
  }
  if (broken > 0) return {fmt::format("{} of {} failing", broken, all), "#b3202c"};
  if (open > 0) return {fmt::format("{} of {} undecided", open, all), "#8a5a00"};
  if (good > 0) return {fmt::format("{} passing{}", good, is_stale ? ", latest commit untested" : ""), "#14692e"};
  return {"no verdict", "#59616f"};
}

}  // namespace

std::string badge_svg(const Board& board, const BadgeChoice& choice) {
  std::string label = "shakedown";
  for (const std::string* name :
       {&choice.tag, &choice.owner, &choice.target, &choice.stack, &choice.test, &choice.job, &choice.label}) {
    if (!name->empty()) label = printable_line(*name, 60);
  }
  const BadgeMessage message = badge_message(board, choice);
  // In a monospaced font the width of a text is known without the font.
  const auto width_of = [](const std::string& text) { return display_width(text) * 20 / 3 + 12; };
  const size_t left = width_of(label), right = width_of(message.text);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="20" role="img" aria-label="{3}: {4}">)"
      R"(<title>{3}: {4}</title><clipPath id="round"><rect width="{0}" height="20" rx="3"/></clipPath>)"
      R"svg(<g clip-path="url(#round)"><rect width="{1}" height="20" fill="#3d4350"/>)svg"
      R"(<rect x="{1}" width="{2}" height="20" fill="{5}"/></g>)"
      R"(<g fill="#fff" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="11" text-anchor="middle">)"
      R"(<text x="{6}" y="14">{3}</text><text x="{7}" y="14">{4}</text></g></svg>)"
      "\n",
      left + right, left, right, escape_markup(label), message.text, message.colour, left / 2, left + right / 2);
}

}  // namespace shakedown::service::views
