import { Slice } from '@russet/bytes';
import { type Attempt, type Command, type Database, Flag, failure, Stage } from '@russet/keyspace/host';
import { splitArguments } from '@russet/resp';
import { displayName, plural } from '../../common/text';
import type { Job } from '../dump/origin';
import type { UnreadKeys } from '../dump/unread-keys';
import type { Connection, Exchange } from './connection';

/** These measure the engine, which is less than the file. */
const MEASURES = /^(info|memory (stats|doctor)|debug htstats)( |$)/i;
/** Commands that reach keys without naming any, though their flags do not say so. */
const DEBUG_OF_ALL_KEYS = /^debug (digest|populate)$/i;

function reachesEveryKey(command: Command, words: string): boolean {
  if (command.keys.length > 0 || command.spec.findKeys) return false;
  if (command.group === 'scripting' || command.name === 'lolwut') return false;
  return command.is(Flag.ReadOnly | Flag.Write) || DEBUG_OF_ALL_KEYS.test(words);
}

function keysOf(command: Command, args: Slice[]): Slice[] {
  // DEBUG declares none.
  if (args[0].is('debug')) return args.slice(2);
  return command.findKeys(args)?.map(({ index }) => args[index]) ?? [];
}

/**
 * Lets no command take a key that is still in the file for one that does not exist. The keys that a line names are
 * read before it runs. Any other stops the command that reaches it, which is run again if that is safe.
 */
export class Guard {
  /** Of the line that is running: the keys that it stopped at, and what its reply must not go without. */
  private missed: Slice[] = [];
  private warning: string | undefined;
  private hasWritten = false;

  constructor(
    private readonly unread: UnreadKeys,
    private readonly connection: Connection,
  ) {
    const { admission, hooks } = unread.core;
    // In a cluster too, this stage asks whether the keys are here, and also for the calls of a script.
    admission.set(Stage.Cluster, (attempt) => this.admit(attempt));
    hooks.keyAbsent.listen((db, key) => connection.client.depth > 0 && this.require(db, key));
    hooks.commandStarting.listen((_, command) => {
      // SORT reads all that it needs before it stores.
      this.hasWritten ||= command.name === 'exec' || (command.is(Flag.Write) && command.name !== 'sort');
    });
  }

  /** `perform` runs the line on the connection. */
  async run(job: Job, line: string, perform: () => void): Promise<void> {
    const { unread, connection } = this;
    for (let needed = this.namedKeys(line); ; ) {
      for (const key of needed) await unread.read(job, key);
      const { changes } = unread.core;
      this.missed = needed = [];
      this.warning = undefined;
      this.hasWritten = false;
      perform();
      if (needed.length === 0 || this.hasWritten || unread.core.changes !== changes) break;
      connection.log.pop();
    }
    if (this.missed.length > 0) {
      const key = displayName(this.missed[0].view());
      this.warning = `This stopped part way, at ${key}, which it did not name as a key and so was still unread. What it had done by then stands. The key is read now.`;
    }
    if (this.warning) this.addToReply(this.warning);
    for (const key of this.missed) await unread.read(job, key);
  }

  private namedKeys(line: string): Slice[] {
    const args = splitArguments(Slice.from(line));
    const command = args?.length ? this.connection.client.resolve(args) : undefined;
    return args && command?.acceptsCount(args.length) ? keysOf(command, args) : [];
  }

  private admit({ client, command, args }: Attempt): undefined {
    for (const key of keysOf(command, args)) this.require(client.db, key);
    const words = args.slice(0, 2).join(' ');
    const needsAll = reachesEveryKey(command, words);
    if ((!needsAll && !MEASURES.test(words)) || this.unread.count === 0) return;
    const left = plural(this.unread.count, 'key');
    if (!needsAll || (this.unread.areForeign && command.is(Flag.ReadOnly)))
      this.warning = `This leaves out ${left} that only the file holds.`;
    else
      this.refuse(
        `${command.name.toUpperCase()} needs every key, and only the file holds ${left}. The list of keys has them all.`,
      );
  }

  private require(db: Database, key: Slice): void {
    if (!this.unread.mayHold(db.index, key)) return;
    const refusal = this.unread.find(db.index, key)?.refusal;
    if (!refusal) this.missed.push(key.clone());
    this.refuse(`${displayName(key.view())} is only in the file${refusal ? `: ${refusal}` : ''}`);
  }

  /** A script can catch the error, so it is also kept as a warning. */
  private refuse(reason: string): never {
    this.warning = reason;
    throw failure(Slice.from(reason).latin1());
  }

  private addToReply(warning: string): void {
    const exchange = this.connection.log.at(-1) as Exchange;
    if (!exchange.isError || this.missed.length > 0) exchange.warning = warning;
  }
}
