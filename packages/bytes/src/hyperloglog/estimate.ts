// The improved raw estimator of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog sketches".

import { HLL_REGISTERS, MAX_RANK } from './hash';

/** 1 / (2 ln 2) */
const ALPHA = 0.7213475204444817;

/** Corrects for the share of registers that are still 0. */
function sigma(share: number): number {
  if (share === 1) return Infinity;
  let sum = share;
  for (let power = share, weight = 1, previous = -1; sum !== previous; weight *= 2) {
    previous = sum;
    power *= power;
    sum += power * weight;
  }
  return sum;
}

/** Corrects for full registers, given the share of the others. */
function tau(share: number): number {
  if (share === 0 || share === 1) return 0;
  let sum = 1 - share;
  for (let root = share, weight = 0.5, previous = -1; sum !== previous; weight /= 2) {
    previous = sum;
    root = Math.sqrt(root);
    sum -= (1 - root) ** 2 * weight;
  }
  return sum / 3;
}

/** The number of distinct elements, from how many registers hold each rank. */
export function estimate(histogram: Int32Array): number {
  let z = HLL_REGISTERS * tau(1 - histogram[MAX_RANK] / HLL_REGISTERS);
  let rank = MAX_RANK - 1;
  while (z === 0 && rank > 1 && histogram[rank] === 0) rank--;
  for (; rank >= 1; rank--) z = (z + histogram[rank]) * 0.5;
  z += HLL_REGISTERS * sigma(histogram[0] / HLL_REGISTERS);
  return Math.round((ALPHA * HLL_REGISTERS * HLL_REGISTERS) / z);
}
