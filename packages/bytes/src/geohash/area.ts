import { DEGREE, distanceBetween, distanceBetweenLatitudes, EARTH_RADIUS } from './distance';
import { cellOf, edgeOf, GEOHASH_STEPS, GeoPoint, MAX_LATITUDE, MAX_LONGITUDE, weave } from './geohash';

/** Half the equator of the Mercator map, in metres. */
const HALF_MAP = 20037726.37;

// The centre's cell and its neighbours, in the order that Redis searches them and so lists unsorted matches.
const EASTWARD = [0, 0, 0, 1, -1, 1, -1, 1, -1];
const NORTHWARD = [0, 1, -1, 0, 0, 1, 1, -1, -1];

/** The cells of one axis that a shape reaches. */
class Axis {
  private centre = 0;
  private low = 0;
  private high = 0;
  private cells = 0;
  private cell = 0;

  constructor(private readonly limit: number) {}

  span(centre: number, reach: number): void {
    this.centre = centre;
    this.low = centre - reach;
    this.high = centre + reach;
  }

  divide(steps: number): void {
    this.cells = 1 << steps;
    this.cell = cellOf(this.centre, this.limit, this.cells);
  }

  /** The cell `offset` from the centre's. Only a centre on the map's very edge has one past the last. */
  neighbour(offset: number): number {
    return offset === 0 ? this.cell : (this.cell + offset) & (this.cells - 1);
  }

  /** Whether the shape ends within the two neighbours. */
  get isCovered(): boolean {
    return !(this.edge(this.neighbour(1) + 1) < this.high || this.edge(this.neighbour(-1)) > this.low);
  }

  /** Whether the shape may reach the neighbour at `offset`. */
  reaches(offset: number): boolean {
    if (offset === 0 || this.cells === 2) return true;
    return offset < 0 ? !(this.edge(this.cell) < this.low) : !(this.edge(this.cell + 1) > this.high);
  }

  private edge(cell: number): number {
    return edgeOf(cell, this.limit, this.cells);
  }
}

/** A circle or a box around a point, and the ranges of geohashes that cover it. Meant to be reused. */
export class GeoArea {
  readonly centre = new GeoPoint();
  /** The metres in the unit that the shape was given in. */
  unit = 1;
  /** After `cover`: where each range of scores starts. */
  readonly rangeStarts = new Float64Array(EASTWARD.length);
  rangeLength = 0;
  private isBox = false;
  private halfWidth = 0;
  private halfHeight = 0;
  /** In degrees from the centre. */
  private latitudeBound = 0;
  private longitudeBound = 0;
  /** A box's width is measured at the latitude of the point in question. */
  private readonly abreast = new GeoPoint();
  private readonly columns = new Axis(MAX_LONGITUDE);
  private readonly rows = new Axis(MAX_LATITUDE);

  circle(radius: number, unit = 1): this {
    return this.shape(false, radius, radius, unit);
  }

  box(width: number, height: number, unit = 1): this {
    return this.shape(true, width / 2, height / 2, unit);
  }

  /** After `cover`: a test without trigonometry, which every point inside passes and most others fail. */
  mayHold({ longitude, latitude }: GeoPoint): boolean {
    const across = Math.abs(longitude - this.centre.longitude);
    if (Math.abs(latitude - this.centre.latitude) > this.latitudeBound) return false;
    return !(across > this.longitudeBound && 360 - across > this.longitudeBound);
  }

  /** The metres from the centre to a point, or -1 if the point is outside. */
  distanceTo(point: GeoPoint): number {
    const { centre, isBox, abreast } = this;
    const width = this.halfWidth * this.unit;
    if (isBox) {
      if (distanceBetweenLatitudes(point.latitude, centre.latitude) > this.halfHeight * this.unit) return -1;
      abreast.longitude = centre.longitude;
      abreast.latitude = point.latitude;
      if (distanceBetween(point, abreast) > width) return -1;
    }
    const distance = distanceBetween(centre, point);
    return isBox || distance <= width ? distance : -1;
  }

  /** Chooses cells so large that nine cover the shape, and returns how many of them it touches. */
  cover(): number {
    const { columns, rows, rangeStarts } = this;
    this.findBounds();
    const steps = this.chooseSteps();
    const cellsPerSide = 1 << (GEOHASH_STEPS - steps);
    this.rangeLength = cellsPerSide * cellsPerSide;
    let count = 0;
    for (let i = 0; i < EASTWARD.length; i++) {
      const east = EASTWARD[i];
      const north = NORTHWARD[i];
      if (!columns.reaches(east) || !rows.reaches(north)) continue;
      const hash = weave(columns.neighbour(east), rows.neighbour(north));
      const start = hash * this.rangeLength;
      // With two cells to an axis, opposite neighbours are the same cell.
      if (count === 0 || start !== rangeStarts[count - 1]) rangeStarts[count++] = start;
    }
    return count;
  }

  private shape(isBox: boolean, halfWidth: number, halfHeight: number, unit: number): this {
    this.isBox = isBox;
    this.halfWidth = halfWidth;
    this.halfHeight = halfHeight;
    this.unit = unit;
    return this;
  }

  /** Both leave a metre for rounding. */
  private findBounds(): void {
    this.latitudeBound = (this.halfHeight * this.unit + 1) / EARTH_RADIUS / DEGREE;
    const halfAngle = (this.halfWidth * this.unit + 1) / EARTH_RADIUS / 2;
    const highest = Math.abs(this.centre.latitude) + this.latitudeBound;
    // The haversine formula gives sin(Δlongitude / 2) ≤ ratio, and an angle is at most its tangent.
    const ratio = highest < 89 ? halfAngle / Math.cos(highest * DEGREE) : 1;
    this.longitudeBound = ratio < 1 ? (2 * ratio) / Math.sqrt(1 - ratio * ratio) / DEGREE : 360;
  }

  /** How many times to halve the map. Leaves both axes divided so. */
  private chooseSteps(): number {
    const { columns, rows, halfWidth, halfHeight, unit } = this;
    const { longitude, latitude } = this.centre;
    const latitudeReach = (halfHeight * unit) / EARTH_RADIUS / DEGREE;
    // A shape spans the most longitude on the side nearer the pole.
    const narrowing = Math.cos((Math.abs(latitude) + latitudeReach) * DEGREE);
    rows.span(latitude, latitudeReach);
    columns.span(longitude, (halfWidth * unit) / EARTH_RADIUS / narrowing / DEGREE);
    const radius = this.isBox ? Math.sqrt(halfWidth * halfWidth + halfHeight * halfHeight) : halfWidth;
    const steps = estimateSteps(radius * unit, Math.abs(latitude));
    columns.divide(steps);
    rows.divide(steps);
    if (steps === 1 || (columns.isCovered && rows.isCovered)) return steps;
    columns.divide(steps - 1);
    rows.divide(steps - 1);
    return steps - 1;
  }
}

/** Cells narrow towards the poles, so those are given larger ones. */
function estimateSteps(radius: number, latitude: number): number {
  let steps = latitude > 80 ? -3 : latitude > 66 ? -2 : -1;
  for (let reach = radius; reach < HALF_MAP && steps < GEOHASH_STEPS; reach *= 2) steps++;
  return Math.max(1, steps);
}
