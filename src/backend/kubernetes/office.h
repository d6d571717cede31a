// Where a target without `exec` keeps its post offices, and what an attempt leaves there for its pods. These block.
#pragma once

#include "backend/kubernetes/site.h"

namespace shakedown::backend::kubernetes {

// Puts the agents and the suite's folder where the attempt's pods will look, unless they have been created, and turns
// the parcels into what is left to send them. Sets the marks' office and pads. Throws if the office cannot be written.
Post& post_parcel(Site& site, const Launch& launch, bool pods_exist, std::vector<Parcel>& parcels, Marks& marks);
// Undoes that, if it was ever done. `post` is what that returned, or null in a later process.
void withdraw_parcel(Site& site, const Launch& launch, Post* post);

// Whether this machine can write there.
Examination examine_post(const TargetSpec& target);
// Removes the offices of runs whose shared folders have been given up, and names them.
std::vector<std::string> sweep_offices(const Site& site, bool dry_run);

}  // namespace shakedown::backend::kubernetes
