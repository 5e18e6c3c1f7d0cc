export { GeoArea } from './area';
export { distanceBetween } from './distance';
export { encodeGeohash, GeoPoint, geohashText, isOnMap } from './geohash';
