import { once } from 'node:events';
import { chmodSync, lstatSync, mkdtempSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Config } from '@russet/keyspace/host';
import { nativeText } from '@russet/storage';
import { unixSocketGroup, unixSocketMode } from './settings';

/** Node cuts a longer address short without a word, which makes the socket somewhere else. */
const MAX_ADDRESS_BYTES = process.platform === 'linux' ? 107 : 103;

const fits = (address: string) => Buffer.byteLength(address) <= MAX_ADDRESS_BYTES;

/** The file of a listening Unix socket. */
export class SocketFile {
  /** What to listen on: the path, or a shorter way to it through a link to its folder. */
  address: string;
  private linkFolder: string | undefined = undefined;

  constructor(private readonly path: string) {
    this.address = path;
  }

  async prepare(): Promise<void> {
    if (!fits(this.path)) this.shorten();
    if (await this.isAbandoned()) unlinkSync(this.path);
  }

  setPermissions(config: Config): void {
    const group = nativeText(config.get(unixSocketGroup));
    // Node cannot look a group up by its name.
    if (group !== '')
      process
        .getBuiltinModule('node:child_process')
        .execFileSync('chgrp', ['--', group, this.path], { stdio: 'pipe' });
    if (config.get(unixSocketMode) !== 0) chmodSync(this.path, config.get(unixSocketMode));
  }

  /** Only once the listener has closed, since that removes the file by its address. */
  release(): void {
    if (this.linkFolder !== undefined) rmSync(this.linkFolder, { recursive: true, force: true });
  }

  private shorten(): void {
    this.linkFolder = mkdtempSync(join(tmpdir(), 'russet-'));
    const link = join(this.linkFolder, 'd');
    symlinkSync(dirname(this.path), link);
    this.address = join(link, basename(this.path));
    if (!fits(this.address)) throw new Error('the name is too long for a socket');
  }

  /** Whether a killed server left it behind. */
  private async isAbandoned(): Promise<boolean> {
    if (!lstatSync(this.path, { throwIfNoEntry: false })?.isSocket()) return false;
    const probe = connect(this.address);
    try {
      await once(probe, 'connect');
      return false;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED';
    } finally {
      probe.destroy();
    }
  }
}
