import { type GeoArea, GeoPoint, mergeSort } from '@russet/bytes/internals';
import type { ReadonlyRanking } from '@russet/containers/internals';
import { NOWHERE, type Place } from '@russet/containers/internals';
import { sortLeading } from './partial-sort';

const USUAL_CAPACITY = 1024;

/** The members that a search has found. Meant to be reused. */
export class Matches {
  count = 0;
  private places = new Int32Array(USUAL_CAPACITY);
  private distances = new Float64Array(USUAL_CAPACITY);
  /** Indexes into the two arrays above, in the order of the reply. */
  private order = new Int32Array(USUAL_CAPACITY);

  placeAt(index: number): Place {
    return this.places[this.order[index]];
  }

  /** In metres. */
  distanceAt(index: number): number {
    return Math.abs(this.distances[this.order[index]]);
  }

  /** Finds the members inside an area, up to `limit` of them. */
  collect(ranking: ReadonlyRanking, area: GeoArea, limit: number): void {
    const point = new GeoPoint();
    for (let i = 0, ranges = area.cover(); i < ranges && this.count < limit; i++) {
      const start = area.rangeStarts[i];
      const end = start + area.rangeLength;
      for (
        let at = ranking.firstFrom(start);
        at !== NOWHERE && this.count < limit;
        at = ranking.step(at, false)
      ) {
        const score = ranking.scoreAt(at);
        if (score >= end) break;
        if (!area.mayHold(point.decode(score))) continue;
        const distance = area.distanceTo(point);
        if (distance >= 0) this.add(at, distance);
      }
    }
  }

  /** Keeps the first `limit`: the nearest if `direction` is 1, the farthest if -1, and as found if 0. */
  keep(limit: number, direction: number): void {
    const { count, distances, order } = this;
    if (limit < count) this.count = limit | 0;
    if (direction === 0) return;
    if (direction < 0) for (let i = 0; i < count; i++) distances[i] = -distances[i];
    if (limit < count) sortLeading(order, distances, 0, count, limit);
    else mergeSort(order, count, distances);
  }

  clear(): void {
    this.count = 0;
    if (this.places.length > USUAL_CAPACITY) this.resize(USUAL_CAPACITY);
  }

  private add(place: Place, distance: number): void {
    if (this.count === this.places.length) this.resize(this.count * 4);
    const index = this.count++;
    this.places[index] = place;
    this.distances[index] = distance;
    this.order[index] = index;
  }

  private resize(capacity: number): void {
    const { count, places, distances, order } = this;
    const larger = [new Int32Array(capacity), new Float64Array(capacity), new Int32Array(capacity)] as const;
    [this.places, this.distances, this.order] = larger;
    this.places.set(places.subarray(0, count));
    this.distances.set(distances.subarray(0, count));
    this.order.set(order.subarray(0, count));
  }
}
