import type { Duplex } from 'node:stream';
import type { Frame } from '@russet/resp';
import { type ConnectOptions, openingCommands } from '@russet/resp/client';
import { print } from '../common/output';
import { asBuffer } from '../common/text';
import { formatReply, itemsOf, type OutputStyle, textOf } from './format';
import { Link, LinkLost } from './link';

/** A server, or the embedded engine. */
export interface Target {
  name: string;
  open(): Promise<Duplex>;
}

interface SessionOptions {
  target: Target;
  login: Pick<ConnectOptions, 'username' | 'password' | 'db'>;
  /** `preferred` settles for RESP2 on a server that has no HELLO. */
  resp3: boolean | 'preferred';
  style: OutputStyle;
  /** An error reply is thrown instead of printed. */
  stopOnError: boolean;
}

const REPORTS =
  /^(info|lolwut|client (list|info)|cluster (nodes|info)|memory (doctor|malloc-stats)|latency (doctor|graph)|debug (htstats|htstats-key))( |$)/;

/** Runs commands and prints their replies. It follows the connection's state, to show it and to restore it. */
export class Session {
  private link: Link | undefined;
  private login: SessionOptions['login'];
  private resp3: SessionOptions['resp3'];
  /** The commands queued since MULTI. */
  private queued: string[][] | undefined;

  constructor(readonly options: SessionOptions) {
    this.login = { ...options.login };
    this.resp3 = options.resp3;
  }

  get isConnected(): boolean {
    return this.link?.isOpen ?? false;
  }

  /** Connected, and outside a transaction. */
  get isIdle(): boolean {
    return this.isConnected && !this.queued;
  }

  get prompt(): string {
    if (!this.isConnected) return 'not connected> ';
    const { db } = this.login;
    return `${this.options.target.name}${db ? `[${db}]` : ''}${this.queued ? '(TX)' : ''}> `;
  }

  /** The open connection, or a new one with the same user, database and protocol. */
  async connect(): Promise<Link> {
    if (this.link?.isOpen) return this.link;
    if (this.queued) {
      this.queued = undefined;
      throw new LinkLost('Error: the connection was lost, and the open transaction with it');
    }
    const link = new Link(await this.options.target.open());
    this.link = link;
    try {
      for (const command of openingCommands(this.login)) await link.call(...command);
      if (this.resp3)
        await link.call('HELLO', 3).catch((error) => this.resp3 === 'preferred' || Promise.reject(error));
    } catch (error) {
      link.close();
      throw error;
    }
    return link;
  }

  /** Returns whether the command succeeded. After SUBSCRIBE or MONITOR it prints until the connection ends. */
  async run(command: Uint8Array[]): Promise<boolean> {
    const link = await this.connect();
    const words = command.slice(0, 8).map((word) => asBuffer(word).toString('utf8', 0, 4096));
    const name = words[0].toLowerCase();
    link.send(command);
    try {
      const reply = await this.printReply(
        link,
        name,
        command.length,
        REPORTS.test(words.join(' ').toLowerCase()),
      );
      const isQueued = this.queued !== undefined && textOf(reply) === 'QUEUED';
      if (isQueued) this.queued?.push(words);
      else this.follow(words, reply);
      if (reply.type === 'error') return false;
      while (!isQueued && /^([ps]?subscribe|monitor)$/.test(name)) await this.show(await link.next());
    } catch (error) {
      if (name !== 'shutdown' || !(error instanceof LinkLost)) throw error;
    }
    return true;
  }

  close(reason?: Error): void {
    this.link?.close(reason);
  }

  /** Prints pushes up to the command's own reply, and that reply. The SUBSCRIBE family answers once per channel. */
  private async printReply(link: Link, name: string, length: number, isReport: boolean): Promise<Frame> {
    const isSubscription = /^[ps]?(un)?subscribe$/.test(name);
    if (/^([ps]?subscribe)$/.test(name) && this.options.style.format === 'terminal') {
      await print('Reading messages... (press Ctrl-C to quit)\n');
    }
    for (let confirmations = Math.max(1, length - 1); ; ) {
      const frame = await link.next();
      await this.show(frame, isReport);
      const [kind] = itemsOf(frame);
      const confirms = isSubscription && kind !== undefined && textOf(kind) === name;
      if (confirms ? --confirmations === 0 : frame.type !== 'push') return frame;
    }
  }

  private show(frame: Frame, isReport = false): Promise<void> {
    if (frame.type === 'error' && this.options.stopOnError) throw new Error(asBuffer(frame.bytes).toString());
    return print(formatReply(frame, this.options.style, isReport));
  }

  private follow([command, ...args]: string[], reply: Frame): void {
    const name = command.toLowerCase();
    if (name === 'exec') {
      const queued = this.queued ?? [];
      this.queued = undefined;
      for (const [i, result] of itemsOf(reply).entries()) if (queued[i]) this.follow(queued[i], result);
    }
    if (reply.type === 'error') return;
    if (name === 'multi') this.queued = [];
    if (name === 'discard' || name === 'reset') this.queued = undefined;
    if (name === 'select') this.login.db = Number(args[0]);
    if (name === 'auth') this.login = { db: this.login.db, username: args.at(-2), password: args.at(-1) };
    const auth = name === 'hello' ? args.findIndex((word) => word.toLowerCase() === 'auth') : -1;
    if (auth >= 0) this.follow(args.slice(auth, auth + 3), reply);
    if (name === 'hello' || name === 'reset') this.resp3 = reply.type === 'map';
    if (name === 'reset') this.login = {};
    if (name === 'quit') this.close();
  }
}
