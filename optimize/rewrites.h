// The rewrites. Each is in the file of its name, and optimize.cc has their order.
#pragma once

#include "workspace.h"

namespace dimsat::optimizer {

// Gives each value in a subgraph a name that nothing else has, so that values can be moved and
// shared.
void SeparateNames(Workspace& work);
// Puts the branch that is always taken in place of its If.
void InlineBranches(Workspace& work);
// Removes ops whose result is their operand.
void RemoveNoOps(Workspace& work);
// Makes a view of a Gather or GatherND that takes every element, in order.
void ReplaceWholeGathers(Workspace& work);
// Moves an Unsqueeze of the last axis before the Expand that it follows.
void HoistViews(Workspace& work);
// Makes one op of a chain of Reshape, Flatten, Squeeze and Unsqueeze.
void MergeViews(Workspace& work);
// Gives a Reshape a constant target, with 0 and -1.
void FixReshapeTargets(Workspace& work);
// Counts the bounds of a Slice from the end, where that makes them constant.
void FixSliceBounds(Workspace& work);
// Leaves to an op the broadcast that an Expand does for it, and makes an Expand's target constant.
void SimplifyBroadcasts(Workspace& work);
// Stores each constant shape value, and computes each other one once and from the shapes nearest.
void RebuildShapeValues(Workspace& work);
// Computes once what several nodes compute alike from sizes and constants.
void MergeDuplicates(Workspace& work);
// Computes as one vector the scalars that are computed alike and then joined.
void PackLanes(Workspace& work);
// Makes each region define its results again, under their names.
void RestoreResults(Workspace& work);
// Removes the nodes, initializers and functions that nothing uses.
void RemoveDeadCode(Workspace& work);
// Drops each declaration that is not proved, since runtimes can now check more of them.
void DropStaleDeclarations(Workspace& work);

}  // namespace dimsat::optimizer
