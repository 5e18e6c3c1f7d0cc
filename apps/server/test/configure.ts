import { join } from 'node:path';
import { Core, Engine } from '@russet/keyspace/host';
import { onTestFinished } from 'vitest';
import { applyDirectives } from '../src/config/apply-directives';
import { ConfigFile } from '../src/config/config-file';
import { readCommandLine } from '../src/config/directives';
import { loadedModules } from '../src/config/load-module';
import { serverCatalog } from '../src/features';

/** An engine as `russet-server` would configure it from redis.conf, before it opens any file or socket. */
export function configure(folder, ...flags) {
  const { file, directives } = readCommandLine([join(folder, 'redis.conf'), '--dir', folder, ...flags]);
  const core = new Core(serverCatalog(loadedModules(directives)));
  onTestFinished(() => core.close());
  const ignored = applyDirectives(core, directives);
  core.use(ConfigFile).path = file;
  const engine = new Engine(core);
  const call = (line) => engine.call(...line.split(' '));
  return { engine, call, ignored, get: (name) => call(`CONFIG GET ${name}`)[1] };
}
