import { expect, test } from 'vitest';
import {
  distanceBetween,
  encodeGeohash,
  GeoArea,
  GeoPoint,
  geohashText,
  isOnMap,
  Random,
} from '../src/internals';

const PALERMO = 3479099956230698;

test('a point has the score, position and text that Redis gives it', () => {
  expect(encodeGeohash(13.361389, 38.115556)).toBe(PALERMO);
  const point = new GeoPoint().decode(PALERMO);
  expect(point).toEqual({ longitude: 13.361389338970184, latitude: 38.1155563954963 });
  expect(geohashText(point)).toBe('sqc8b49rny0');
});

test.each([
  [-5, 180, 85.05112878],
  [1.5, -179.99999731779099, -85.05112497791825],
  [-1e30, 180, -85.05112751263943],
  [Infinity, -179.99999731779099, -85.05112751263943],
])('the score %d, which is no geohash, decodes as in Redis', (score, longitude, latitude) => {
  expect(new GeoPoint().decode(score)).toEqual({ longitude, latitude });
});

test('distances follow the great circle', () => {
  const from = new GeoPoint().decode(PALERMO);
  const to = new GeoPoint().decode(encodeGeohash(15.087269, 37.502669));
  expect(distanceBetween(from, to).toFixed(4)).toBe('166274.1516');
});

test('an exact distance has the last digit that Redis stores', () => {
  const from = new GeoPoint(13.3, 38.7);
  expect(distanceBetween(from, new GeoPoint().decode(3479279251508136), true) / 1000).toBe(7.222433479270126);
  expect(distanceBetween(from, new GeoPoint().decode(3479305796633363), true) / 1000).toBe(
    7.3007318666583645,
  );
  expect(distanceBetween(from, new GeoPoint().decode(3479279042593137), true) / 1000).toBe(8.75462955830339);
});

test('exactly one range of an area holds each point inside it', () => {
  const random = new Random(1);
  const within = (limit: number) => (random.fraction() * 2 - 1) * limit;
  const area = new GeoArea();
  const holders = [];
  for (let round = 0; round < 2000; round++) {
    const metres = 10 ** (1 + random.fraction() * 5);
    Object.assign(area.centre, { longitude: within(180), latitude: within(70) });
    if (round % 2) area.circle(metres);
    else area.box(metres * 2, metres);
    const starts = [...area.rangeStarts.subarray(0, area.cover())];
    for (let i = 0; i < 20; i++) {
      const longitude = ((area.centre.longitude + within(metres / 5e4) + 540) % 360) - 180;
      const latitude = area.centre.latitude + within(metres / 1e5);
      const score = encodeGeohash(longitude, latitude);
      if (!isOnMap(longitude, latitude) || area.distanceTo(new GeoPoint().decode(score)) < 0) continue;
      holders.push(starts.filter((start) => score >= start && score < start + area.rangeLength).length);
    }
  }
  expect(holders.length).toBeGreaterThan(5000);
  expect(new Set(holders)).toEqual(new Set([1]));
});

test('the quick test of an area lets every point inside it pass, and few others', () => {
  const random = new Random(2);
  const within = (limit: number) => (random.fraction() * 2 - 1) * limit;
  const area = new GeoArea();
  const counts = { inside: 0, passed: 0, lost: 0 };
  for (let round = 0; round < 3000; round++) {
    const metres = 10 ** (1 + random.fraction() * 6.5);
    Object.assign(area.centre, { longitude: round % 3 ? within(180) : 179.9999, latitude: within(85) });
    (round % 2 ? area.circle(metres) : area.box(metres * 2, metres)).cover();
    for (let i = 0; i < 50; i++) {
      const longitude = ((area.centre.longitude + within(Math.min(180, metres / 2e4)) + 540) % 360) - 180;
      const point = new GeoPoint(longitude, area.centre.latitude + within(metres / 1e5));
      if (!isOnMap(point.longitude, point.latitude)) continue;
      if (area.mayHold(point)) counts.passed++;
      if (area.distanceTo(point) >= 0) counts[area.mayHold(point) ? 'inside' : 'lost']++;
    }
  }
  expect(counts.lost).toBe(0);
  expect(counts.inside / counts.passed).toBeGreaterThan(0.7);
});
