// Looks addresses up in an operator's MaxMind-format file, by the optional package maxmind.
import { isIP } from 'node:net';
import type { CityResponse } from 'maxmind';
import { type PlaymeshError, show, wrapThrown } from '../../base/errors.js';
import type { Location } from '../../latency/location.js';

export type Locate = (address: string) => Location | undefined;

/** A file that cannot be used is reported once, and then finds nobody. */
export async function openLocations(path: string, report: (error: PlaymeshError) => void): Promise<Locate | undefined> {
  let isDamaged = false;
  const fail = (cause: unknown): void => {
    const what = `Matching goes on without locations. Check that maxmind is installed and that ${show(path)} is a whole .mmdb file`;
    isDamaged = true;
    report(wrapThrown('bad-location-file', what, cause));
  };
  const reader = await import('maxmind').then(({ open }) => open<CityResponse>(path)).catch(fail);
  if (!reader) return undefined;
  return (address) => {
    const whole = address.includes(':') ? `${address}::` : address;
    try {
      const { latitude = NaN, longitude = NaN } =
        (isDamaged || !isIP(whole) ? null : reader.get(whole))?.location ?? {};
      // Whole degrees tell other players a region, and not a town.
      const location = { latitude: Math.round(latitude), longitude: Math.round(longitude) };
      return Math.abs(location.latitude) <= 90 && Math.abs(location.longitude) <= 180 ? location : undefined;
    } catch (cause) {
      fail(cause);
      return undefined;
    }
  };
}
