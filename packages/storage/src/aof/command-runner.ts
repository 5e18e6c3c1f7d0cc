import { Slice } from '@russet/bytes';
import {
  Client,
  type Command,
  CommandError,
  type Core,
  execute,
  Flag,
  lookAhead,
} from '@russet/keyspace/host';
import { quote } from '@russet/rdb';
import type { RequestBatch } from '@russet/resp';

const ERROR_MARKER = 45;
const FLUSHES = [['flushall'], ['function', 'flush']];
const MAX_LOGGED_FAILURES = 1000;

export function faultAt(offset: number, cause: string): Error {
  return new Error(`${cause} (offset ${offset})`);
}

function commandFault(args: Slice[], offset: number, complaint: string): Error {
  return faultAt(offset, `the command ${args.slice(0, 2).map(quote).join(' ')} ${complaint}`);
}

/** Runs commands from one file of an AOF. They reach neither the feed nor the statistics. */
export class CommandRunner {
  private readonly client: Client;
  private failures = 0;

  constructor(
    private readonly core: Core,
    private readonly path: string,
  ) {
    this.client = new Client(core, 'aof');
  }

  readonly lookAhead = (batch: RequestBatch, bytes: Uint8Array): void =>
    lookAhead(this.client.db, batch, bytes);

  flush(): void {
    for (const words of FLUSHES) this.run(words.map(Slice.fromLatin1), 0);
  }

  batch(runCommands: () => void): void {
    this.client.markActive();
    this.core.beginUnit();
    try {
      runCommands();
    } finally {
      this.core.endUnit();
    }
  }

  /** Throws unless it is a command that an AOF can hold. */
  resolve(args: Slice[], offset: number): Command {
    const command = this.client.resolve(args);
    if (command === undefined) throw commandFault(args, offset, 'is unknown');
    if (!command.acceptsCount(args.length))
      throw commandFault(args, offset, 'has the wrong number of arguments');
    const changesData = command.is(Flag.Write | Flag.MayReplicate) || command.group === 'scripting';
    // An extension may propagate one of its reads, for the way in which that rearranges a value.
    const rearranges = command.group === 'module' && command.is(Flag.ReadOnly);
    if (changesData || rearranges || command.name === 'select' || command.name === 'ping') return command;
    throw commandFault(args, offset, 'does not belong here');
  }

  /** An ordinary error is passed over: a script can keep a key out of the AOF that later commands then miss. */
  run(args: Slice[], offset: number): void {
    const { client } = this;
    const { reply } = client;
    const command = this.resolve(args, offset);
    const thrown = execute(client, command, args);
    if (reply.length > 0 && reply.bytes[0] === ERROR_MARKER) {
      const error = new Slice(reply.bytes, 1, reply.length - 2);
      const fault = commandFault(args, offset, `failed: ${quote(error)}`);
      const isOrdinary =
        (thrown === undefined || thrown instanceof CommandError) && !error.latin1().startsWith('OOM ');
      // After a failed SELECT, all that follows would go to the wrong database.
      if (!isOrdinary || command.name === 'select') throw fault;
      if (++this.failures <= MAX_LOGGED_FAILURES)
        this.core.log('warning', `Passed over in ${this.path}: ${fault.message}`);
    }
    reply.clear();
  }

  reportUnlogged(): void {
    const count = this.failures - MAX_LOGGED_FAILURES;
    if (count > 0)
      this.core.log('warning', `Passed over in ${this.path}: ${count} more commands that failed`);
  }
}
