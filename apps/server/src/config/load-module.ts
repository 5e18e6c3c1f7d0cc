import { json } from '@russet/json/extension';
import type { Extension } from '@russet/keyspace';
import { probabilistic } from '@russet/probabilistic/extension';
import { timeSeries } from '@russet/time-series/extension';
import { StartupError } from '../startup-error';
import type { Directive } from './directives';

export const LOAD_MODULE = 'loadmodule';

/** By the names of their files. Search is let pass, so that Redis 8's own redis-full.conf starts. */
const STAND_INS = new Map([
  ['rejson', json],
  ['redisbloom', probabilistic],
  ['redistimeseries', timeSeries],
  ['redisearch', undefined],
]);

/** What stands in for the module of a `loadmodule` line. Throws `StartupError`. */
export function standInFor({ values: [path = '', ...options], origin }: Directive): Extension | undefined {
  const name = /(?:^|[\\/])(?:lib)?(\w+)[^\\/]*$/.exec(path)?.[1].toLowerCase() ?? '';
  const refuse = (reason: string) => new StartupError(`${origin}: bad setting '${LOAD_MODULE}': ${reason}`);
  if (!STAND_INS.has(name))
    throw refuse('Russet loads no modules; it has its own JSON, Bloom, time series and vector sets');
  const extension = STAND_INS.get(name);
  if (extension !== undefined && options.length > 0)
    throw refuse("give the module's options as settings, such as ts-retention-policy");
  return extension;
}

/** A module that is loaded by name is there under any `redis-version`, as in Redis Stack. */
export function loadedModules(directives: Directive[]): Extension[] {
  const lines = directives.filter(({ name }) => name === LOAD_MODULE);
  return [...new Set(lines.flatMap((line) => standInFor(line) ?? []))];
}
