import { GeoPoint, geohashText } from '@russet/bytes';
import type { Place } from './model';

/** Scores that are all below this are far likelier to be counts or times than places near the South Pole. */
const LEAST_LIKELY_GEOHASH = 2 ** 44;

export type Scored = Pick<Place, 'member' | 'score' | 'isChanged' | 'isSought'>;

/** The members as places, if every score looks like a geohash. */
export function placesOf(members: Scored[]): Place[] | undefined {
  const areValid = members.every(({ score }) => Number.isInteger(score) && score >= 0 && score < 2 ** 52);
  if (!areValid || members.every(({ score }) => score < LEAST_LIKELY_GEOHASH)) return undefined;
  return members.map(({ member, score, isChanged, isSought }) => {
    const point = new GeoPoint().decode(score);
    return { member, score, isChanged, isSought, ...point, geohash: geohashText(point) };
  });
}
