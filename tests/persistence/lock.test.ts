import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from './program';
import { isLock, newFolder, serve } from './support';

const UNSHARE = ['--user', '--map-root-user', '--net', '--pid', '--mount', '--mount-proc', '--kill-child'];
const hasNamespaces = spawnSync('unshare', [...UNSHARE, 'true']).status === 0;

/** A server with network, process and mount namespaces of its own, which sees the volume at a path of its own. */
function launchInContainer(volume) {
  const mountPoint = newFolder();
  const script = 'mount --bind "$0" "$1" && shift && exec "$@"';
  const runner = ['unshare', ...UNSHARE, 'sh', '-c', script, volume, mountPoint, process.execPath];
  return launch(mountPoint, ['--port', '0', '--unixsocket', join(newFolder(), 'socket')], runner);
}

test.skipIf(!hasNamespaces)(
  'the lock holds across containers that share a volume, and ends with its holder',
  async () => {
    const volume = newFolder();
    const first = await launchInContainer(volume);
    await expect(launchInContainer(volume)).rejects.toThrow(/Another server is using/);
    await expect(serve(volume)).rejects.toThrow(/Another server is using/);
    await first.kill();
    const { server } = await serve(volume);
    await expect(launchInContainer(volume)).rejects.toThrow(/Another server is using/);
    await server.close();
    await launchInContainer(volume);
  },
);

test('a killed server leaves no lock in force, however long its path', async () => {
  const dir = join(newFolder(), 'long'.repeat(40));
  mkdirSync(dir);
  await (await launch(dir)).kill();
  const { server } = await serve(dir);
  await expect(launch(dir)).rejects.toThrow(/Another server is using/);
  await server.close();
  expect(readdirSync(dir).filter(isLock)).toEqual([]);
});
