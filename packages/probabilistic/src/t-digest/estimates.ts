/*
 * What sorted centroids say of their values, after Dunning and Ertl, "Computing extremely accurate quantiles using
 * t-digests". Half of a centroid's weight lies on each side of its mean, spread evenly up to the next mean. But one of
 * weight 1 is a value, which lies nowhere else; and the least and greatest values are known.
 *
 * The order of each sum and product shows in the last digit, which is Redis's.
 */
import type { Centroids } from './centroids';

export interface Summary {
  readonly centroids: Centroids;
  /** At least 1. */
  readonly merged: number;
  readonly mergedWeight: number;
  readonly least: number;
  readonly greatest: number;
}

/** The part of a centroid's weight, on one side, that is not spread. */
function pointWeight(weight: number): number {
  return weight === 1 ? 0.5 : 0;
}

function between(left: number, leftShare: number, right: number, rightShare: number): number {
  const shares = leftShare + rightShare;
  let mean = (left * leftShare + right * rightShare) / shares;
  if (!Number.isFinite(mean)) mean = left * (leftShare / shares) + right * (rightShare / shares);
  return Math.max(left, Math.min(mean, right));
}

export function quantileOf(summary: Summary, fraction: number): number {
  const { centroids, merged, mergedWeight: total, least, greatest } = summary;
  const rank = fraction * total;
  if (merged === 1) return centroids.mean(0);
  if (rank < 1) return least;
  if (rank > total - 1) return greatest;
  let below = centroids.weight(0) / 2;
  if (rank < below) return between(least, below - rank, centroids.mean(0), rank - 1);
  for (let i = 0; i < merged - 1; i++) {
    const left = centroids.weight(i);
    const right = centroids.weight(i + 1);
    const above = below + (left + right) / 2;
    if (rank < above) {
      if (left === 1 && rank - below < 0.5) return centroids.mean(i);
      if (right === 1 && above - rank <= 0.5) return centroids.mean(i + 1);
      const leftShare = above - rank - pointWeight(right);
      return between(centroids.mean(i), leftShare, centroids.mean(i + 1), rank - below - pointWeight(left));
    }
    below = above;
  }
  return rank === total - 1
    ? greatest
    : between(centroids.mean(merged - 1), total - 1 - rank, greatest, rank - below);
}

/** The share of the values below `value`, and half of those equal to it. */
export function cdfOf(summary: Summary, value: number): number {
  const { centroids, merged, mergedWeight: total, least, greatest } = summary;
  if (value < least) return 0;
  if (value > greatest) return 1;
  if (merged === 1) return 0.5;
  if (value < centroids.mean(0)) return tailWeight(centroids, 0, least, value) / total;
  if (value > centroids.mean(merged - 1))
    return 1 - tailWeight(centroids, merged - 1, greatest, value) / total;
  let below = 0;
  for (let i = 0; i < merged - 1; i++) {
    const mean = centroids.mean(i);
    const left = centroids.weight(i);
    if (mean === value) {
      let equal = 0;
      for (let j = i; j < merged && centroids.mean(j) === value; j++) equal += centroids.weight(j);
      return (below + equal / 2) / total;
    }
    const next = centroids.mean(i + 1);
    if (value < next) {
      const right = centroids.weight(i + 1);
      const spread = (left + right) / 2 - pointWeight(left) - pointWeight(right);
      let part = (spread * (value - mean)) / (next - mean);
      if (!Number.isFinite(part + (next - mean)))
        part = spread * ((value / 2 - mean / 2) / (next / 2 - mean / 2));
      return (below + left / 2 + pointWeight(left) + part) / total;
    }
    below += left;
  }
  return 1 - 0.5 / total;
}

/** The weight between an extreme value and `value`. Merging leaves the extremes alone, so only loaded digests have any. */
function tailWeight(centroids: Centroids, index: number, extreme: number, value: number): number {
  if (value === extreme) return 0.5;
  const way = (value / 2 - extreme / 2) / (centroids.mean(index) / 2 - extreme / 2);
  return 1 + way * (centroids.weight(index) / 2 - 1);
}

export function trimmedMeanOf(
  { centroids, merged, mergedWeight }: Summary,
  low: number,
  high: number,
): number {
  const first = Math.floor(mergedWeight * low);
  const end = Math.ceil(mergedWeight * high);
  let sum = 0;
  let mean = 0;
  let count = 0;
  for (let i = 0, below = 0; i < merged && below < end; below += centroids.weight(i++)) {
    const taken = Math.min(centroids.weight(i) - Math.max(0, first - below), end - below);
    if (taken <= 0) continue;
    sum += centroids.mean(i) * taken;
    count += taken;
    // For when the sum overflows.
    mean = mean * (1 - taken / count) + centroids.mean(i) * (taken / count);
  }
  return Number.isFinite(sum) ? sum / count : mean;
}
