import { Slice } from '@russet/bytes';
import { createEngine, type Engine, type EngineOptions } from '@russet/keyspace';
import { Client, dispatch, NO_TRANSPORT } from '@russet/keyspace/host';
import { type Frame, FrameDecoder, splitArguments } from '@russet/resp';
import { withModules } from '../../common/modules';
import { givesReport } from '../../shell/format';
import { Manual } from '../../shell/manual';
import { replyText } from './reply-text';

export interface Exchange {
  line: string;
  /** Pieces of text, which are made only as they are read, each time. */
  reply: Iterable<string>;
  isError: boolean;
  /** What the reply would mislead without. */
  warning?: string;
}

const KEPT_EXCHANGES = 1000;
/** A script holds the whole page still, so a runaway one is ended after five seconds. */
const CONFIG = {
  'enable-debug-command': 'yes',
  'busy-reply-threshold': 1000,
  'lua-hard-time-limit': 4000,
} as const;

const HELP = `Type a command, such as SET greeting "hello world". Pasted lines run one by one.
help COMMAND  its arguments and use
help @GROUP   every command of a group
clear         empties this log`;

export function pageEngine(options: EngineOptions = {}): Engine {
  return createEngine(withModules({ ...options, config: { ...CONFIG, ...options.config } }));
}

function framesFor(client: Client, args: Slice[]): Frame[] {
  dispatch(client, args);
  const decoder = new FrameDecoder();
  decoder.write(client.reply.take());
  const frames = [];
  for (let frame = decoder.read(); frame; frame = decoder.read()) frames.push(frame);
  return frames;
}

/** One client of an engine, which runs lines as they are typed, and keeps the latest with their replies. */
export class Connection {
  readonly log: Exchange[] = [];
  /** Another takes its place after QUIT. */
  client: Client;
  private readonly manual = new Manual(HELP);

  constructor(readonly engine: Engine) {
    this.client = this.connect();
  }

  run(line: string): Exchange {
    const exchange = { line, ...this.answer(splitArguments(Slice.from(line))) };
    if (/^clear$/i.test(line)) this.log.length = 0;
    else this.record(exchange);
    return exchange;
  }

  record(exchange: Exchange): void {
    if (this.log.push(exchange) > KEPT_EXCHANGES) this.log.shift();
  }

  private connect(): Client {
    const client = new Client(this.engine.core, 'normal', NO_TRANSPORT);
    client.canBlock = false;
    return client;
  }

  private answer(args: Slice[] | undefined): Omit<Exchange, 'line'> {
    if (!args?.length) return { reply: ['Invalid argument(s)'], isError: true };
    if (args[0].is('clear') && args.length === 1) return { reply: [], isError: false };
    if (args[0].is('help')) return { reply: [this.help(args.slice(1).join(' '))], isError: false };
    const { client } = this;
    const frames = framesFor(client, args);
    if (client.isClosed || client.closesAfterReply || client.isSuspended) {
      client.close();
      this.client = this.connect();
      this.client.db = client.db;
    }
    const isReport = givesReport(args);
    return {
      reply: { [Symbol.iterator]: () => replyText(frames, isReport) },
      isError: frames[0]?.type === 'error',
    };
  }

  /** It asks on a connection of its own, since this one may be in a transaction. */
  private help(topic: string): string {
    if (this.manual.isEmpty) {
      const client = this.connect();
      this.manual.learn(framesFor(client, ['COMMAND', 'DOCS'].map(Slice.from))[0]);
      client.close();
    }
    return this.manual.help(topic).trimEnd();
  }
}
