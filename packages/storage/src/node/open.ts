import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { keepWithinJsHeap } from '@russet/keyspace/host';
import { nodeHeap } from '@russet/keyspace/node';
import { LockedError } from '../disk/lock';
import {
  alreadyOpen,
  checkOpenOptions,
  configuredCore,
  load,
  type OpenOptions,
  rewriteIfOvergrown,
} from '../embedded/opening';
import { StoredEngine } from '../embedded/stored-engine';
import { nodeDisk } from './disk';

/** An engine that keeps its data in a folder, in the same files as `russet-server`. */
export async function openEngine<Text extends string = never>(
  options: OpenOptions<Text>,
): Promise<StoredEngine> {
  checkOpenOptions(options);
  const core = configuredCore(options, nodeDisk);
  keepWithinJsHeap(core, nodeHeap);
  mkdirSync(options.dir, { recursive: true });
  try {
    load(core, options.rdb);
  } catch (error) {
    throw error instanceof LockedError
      ? alreadyOpen(resolve(options.dir), 'in this process or another')
      : error;
  }
  rewriteIfOvergrown(core);
  return new StoredEngine(core);
}
