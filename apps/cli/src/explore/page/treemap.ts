export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Divides a box among weights, the largest first, by halving them again and again across the longer side. */
export function treemap(weights: number[], box: Box): Box[] {
  if (weights.length <= 1) return weights.map(() => box);
  const total = weights.reduce((sum, weight) => sum + weight);
  let count = 1;
  let sum = weights[0];
  while (count < weights.length - 1 && sum + weights[count] / 2 < total / 2) sum += weights[count++];
  const [start, length] =
    box.width > box.height ? (['left', 'width'] as const) : (['top', 'height'] as const);
  const first = (box[length] * sum) / total;
  return [
    ...treemap(weights.slice(0, count), { ...box, [length]: first }),
    ...treemap(weights.slice(count), { ...box, [start]: box[start] + first, [length]: box[length] - first }),
  ];
}
