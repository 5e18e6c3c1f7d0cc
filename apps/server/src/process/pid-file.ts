import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Core } from '@russet/keyspace/host';
import { pathOf } from '../config/paths';
import { pidFile } from './logging';

/** Redis's, where scripts look for it. */
const DAEMON_DEFAULT = '/var/run/redis.pid';

export function keepPidFile(core: Core, isDaemon: boolean): void {
  const given = pathOf(core, pidFile);
  if (given === '' && !isDaemon) return;
  const path = given || DAEMON_DEFAULT;
  const text = `${process.pid}\n`;
  try {
    writeFileSync(path, text);
  } catch (error) {
    core.log(given ? 'warning' : 'verbose', `Cannot write the pid file: ${(error as Error).message}`);
    return;
  }
  process.on('exit', () => {
    try {
      // Another server may have taken the file over.
      if (readFileSync(path, 'latin1') === text) rmSync(path);
    } catch (error) {
      core.log('verbose', `Cannot remove the pid file: ${(error as Error).message}`);
    }
  });
}
