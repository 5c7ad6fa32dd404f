// From a place on Earth to a first guess at a coordinate.
import { checkOption } from '../base/check.js';
import { cos, sin } from '../game/math/trig.js';
import { AXES, type Coordinate, GLOBE_RADIUS_MS } from './coordinate.js';

/** In degrees. A city is precise enough. */
export interface Location {
  readonly latitude: number;
  readonly longitude: number;
}

const USUAL_HEIGHT_MS = 4;
const LOCATION_ERROR_MS = 25;
const RADIANS_PER_DEGREE = Math.PI / 180;

export function checkLocation(location: Location): void {
  checkOption.object('location', location);
  checkOption.number('location.latitude', location.latitude, -90, 90);
  checkOption.number('location.longitude', location.longitude, -180, 180);
}

export function coordinateAt({ latitude, longitude }: Location): Coordinate {
  const [north, east] = [latitude * RADIANS_PER_DEGREE, longitude * RADIANS_PER_DEGREE];
  const direction = [cos(north) * cos(east), cos(north) * sin(east), sin(north)];
  const position = Array.from({ length: AXES }, (_, axis) => GLOBE_RADIUS_MS * (direction[axis] ?? 0));
  return { position, heightMs: USUAL_HEIGHT_MS, errorMs: LOCATION_ERROR_MS };
}
