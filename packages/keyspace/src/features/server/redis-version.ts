import { Offer } from '../../catalog/offer';
import { SettingError, type SettingType, setting } from '../../config/setting';
import { REDIS_VERSION, SERIES, type Version } from '../../version';
import { newestRdbVersion } from '../shared/rdb-versions';

/** Parts that are left out are 0, so `7.0` has only what every 7.0.x has. The number 7.0 arrives as `7`. */
const RELEASE: SettingType<Version> = {
  parse(text) {
    const [, major, minor = '0', patch = '0'] = /^(\d)(?:\.(\d\d?)(?:\.(\d\d?))?)?$/.exec(text) ?? [];
    if (SERIES.some((series) => series === `${major}.${minor}`))
      return `${Number(major)}.${Number(minor)}.${Number(patch)}`;
    throw new SettingError(
      `argument must be one of ${SERIES.join(', ')}, or a release of one, such as 7.2.4`,
    );
  },
  format: (version) => version,
  takes: 'release',
};

export const redisVersion = setting({
  name: 'redis-version',
  type: RELEASE,
  default: REDIS_VERSION,
  access: 'startup',
  summary:
    'The Redis to stand in for, from 6.2 on: newer commands and options are refused, and `rdb-version` follows. Unset, it also offers some commands of 8.10.',
  apply(core, version) {
    core.use(Offer).standInFor(version);
    core.config.imply('rdb-version', newestRdbVersion(core));
  },
});
