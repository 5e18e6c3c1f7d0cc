// Places on a page for directions in many dimensions.

/** Further ones are left out, to be quick. */
const MOST_DIMENSIONS = 512;
const ITERATIONS = 16;

const dot = (a: number[], b: number[]) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const plus = (a: number[], b: number[], times: number) => a.map((value, i) => value + b[i] * times);

/** Zeros for a vector that has no direction. */
function unit(vector: number[]): number[] {
  const length = Math.sqrt(dot(vector, vector));
  return vector.map((value) => value / length || 0);
}

/** The two directions in which the points spread most, by power iteration. */
function principalAxes(points: number[][]): number[][] {
  const zeros = points[0].map(() => 0);
  const mean = points.reduce((sum, point) => plus(sum, point, 1 / points.length), zeros);
  const centred = points.map((point) => plus(point, mean, -1));
  const axes: number[][] = [];
  while (axes.length < 2) {
    let axis = zeros.map((_, i) => Math.cos(i * (axes.length + 1)));
    for (let i = 0; i < ITERATIONS; i++) {
      const stretched = centred.reduce((sum, point) => plus(sum, point, dot(point, axis)), zeros);
      axis = unit(axes.reduce((rest, other) => plus(rest, other, -dot(rest, other)), stretched));
    }
    axes.push(axis);
  }
  return axes;
}

/**
 * Coordinates from 0 to 1 for each vector, and last for the query, which has no say in the axes. Up to three
 * dimensions are seen along the third.
 */
export function flatten(vectors: Float32Array[], query?: Float32Array): { x: number; y: number }[] {
  const points = [...vectors, ...(query ? [query] : [])].map((vector) =>
    unit(Array.from(vector.subarray(0, MOST_DIMENSIONS))),
  );
  const axes =
    points[0].length > 3
      ? principalAxes(points.slice(0, vectors.length))
      : [
          [1, 0, 0],
          [0, -1, 0],
        ];
  const [xs, ys] = axes.map((axis) => {
    const values = points.map((point) => dot(point, axis));
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return values.map((value) => (most > least ? (value - least) / (most - least) : 0.5));
  });
  return xs.map((x, i) => ({ x, y: ys[i] }));
}
