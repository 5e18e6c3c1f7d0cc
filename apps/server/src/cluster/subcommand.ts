import type { Slice } from '@russet/bytes';
import type { Client, CommandSpec } from '@russet/keyspace/host';
import type { Place } from './layout';

/** A subcommand of CLUSTER, whose handler runs only in a cluster. */
export type Subcommand = Omit<CommandSpec, 'run'> & {
  run(place: Place, client: Client, args: Slice[]): void;
};

export const VARIES = 'nondeterministic_output';
export const ADMIN = 'admin stale no_async_loading';
