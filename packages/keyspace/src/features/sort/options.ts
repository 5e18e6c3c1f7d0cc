import type { Slice } from '@russet/bytes';
import { integerArgument } from '../../arguments';
import type { Command } from '../../catalog/command';
import type { KeyUse } from '../../catalog/key-specs';
import { Offer } from '../../catalog/offer';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { slotOf, slotOfPattern } from '../../slots';
import { Users } from '../acl/users';
import { Pattern } from './pattern';

export interface SortOptions {
  descending: boolean;
  alpha: boolean;
  /** Set by a BY pattern that names the same key for every element. */
  keepsOrder: boolean;
  by: Pattern | undefined;
  get: Pattern[];
  offset: number;
  count: number;
  store: Slice | undefined;
}

/** A pattern can reach any key, so no rule for some keys only can allow it. */
function requireEveryKey(client: Client, args: Slice[], option: string): void {
  if (client.core.peek(Users)?.mayReadAnyKey(client, client.command as Command, args) === false) {
    throw failure(`${option} option of SORT denied due to insufficient ACL permissions.`);
  }
}

function requireSameSlot({ core }: Client, key: Slice, pattern: Slice, option: string): void {
  if (!core.isCluster || core.isReplaying) return;
  if (core.use(Offer).predates('7.4.0')) throw failure(`${option} option of SORT denied in Cluster mode.`);
  if (slotOfPattern(pattern) !== slotOf(key)) {
    throw failure(
      `${option} option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.`,
    );
  }
}

export function parseOptions(client: Client, args: Slice[], mayStore: boolean): SortOptions {
  const options: SortOptions = {
    descending: false,
    alpha: false,
    keepsOrder: false,
    by: undefined,
    get: [],
    offset: 0,
    count: Infinity,
    store: undefined,
  };
  for (let i = 2; i < args.length; i++) {
    const word = args[i];
    const remaining = args.length - 1 - i;
    if (word.is('asc') || word.is('desc')) {
      options.descending = word.is('desc');
    } else if (word.is('alpha')) {
      options.alpha = true;
    } else if (word.is('limit') && remaining >= 2) {
      options.offset = Math.max(0, integerArgument(args[++i]));
      const count = integerArgument(args[++i]);
      options.count = count < 0 ? Infinity : count;
    } else if (word.is('store') && remaining >= 1 && mayStore) {
      options.store = args[++i];
    } else if (word.is('by') && remaining >= 1) {
      options.by = new Pattern(args[++i]);
      if (options.by.isConstant) {
        options.keepsOrder = true;
      } else {
        requireSameSlot(client, args[1], args[i], 'BY');
        requireEveryKey(client, args, 'BY');
      }
    } else if (word.is('get') && remaining >= 1) {
      const pattern = new Pattern(args[++i]);
      if (!pattern.isElement) requireSameSlot(client, args[1], args[i], 'GET');
      requireEveryKey(client, args, 'GET');
      options.get.push(pattern);
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return options;
}

export const SOURCE_KEY: KeyUse = { index: 1, flags: 'RO access' };

/** The source and the last STORE, found without judging the other arguments. */
export function findSortKeys(args: Slice[]): KeyUse[] {
  const keys = [SOURCE_KEY];
  for (let i = 2; i < args.length - 1; i++) {
    if (args[i].is('limit')) i += 2;
    else if (args[i].is('get') || args[i].is('by')) i++;
    else if (args[i].is('store')) keys[1] = { index: ++i, flags: 'OW update' };
  }
  return keys;
}
