import { Slice } from '@russet/bytes';
import type { ReplyWriter } from '@russet/resp';

/** A RESP set of status lines, as COMMAND uses for flags. */
export class Labels {
  constructor(readonly names: readonly string[]) {}
}

export class Double {
  constructor(readonly value: number) {}
}

/** Objects and `Map`s are maps, less their undefined values. Strings are bulk strings and numbers are integers. */
export type Tree =
  | string
  | number
  | bigint
  | null
  | Slice
  | Labels
  | Double
  | readonly Tree[]
  | Set<Tree>
  | Map<string | number, Tree>
  | { [name: string]: Tree | undefined };

/** Writes plain data as a reply, for commands where clarity matters more than speed. */
export function replyTree(reply: ReplyWriter, tree: Tree): void {
  if (tree === null) reply.null();
  else if (typeof tree === 'string') reply.text(tree);
  else if (typeof tree !== 'object') reply.integer(tree);
  else if (tree instanceof Slice) reply.bulk(tree);
  else if (tree instanceof Double) reply.double(tree.value);
  else if (tree instanceof Labels) replyLabels(reply, tree);
  else if (Array.isArray(tree) || tree instanceof Set) replyList(reply, tree);
  else replyMap(reply, tree instanceof Map ? [...tree] : Object.entries(tree));
}

function replyLabels(reply: ReplyWriter, { names }: Labels): void {
  reply.set(names.length);
  for (const name of names) reply.status(name);
}

function replyList(reply: ReplyWriter, items: Tree[] | Set<Tree>): void {
  if (items instanceof Set) reply.set(items.size);
  else reply.array(items.length);
  for (const item of items) replyTree(reply, item);
}

function replyMap(reply: ReplyWriter, entries: [string | number, Tree | undefined][]): void {
  const present = entries.filter(([, value]) => value !== undefined);
  reply.map(present.length);
  for (const [name, value] of present) {
    replyTree(reply, name);
    replyTree(reply, value as Tree);
  }
}
