import type { Duplex } from 'node:stream';
import type { Frame } from '@russet/resp';
import { type ConnectOptions, openingCommands } from '@russet/resp/client';
import { print, warn } from '../common/output';
import { asBuffer } from '../common/text';
import { formatReply, givesReport, itemsOf, type OutputStyle, textOf } from './format';
import { Link, LinkLost } from './link';

/** A server, or the embedded engine. */
export interface Target {
  name: string;
  open(): Promise<Duplex>;
  /** Another node of its cluster. An empty host is its own. */
  sibling?(host: string, port: number): Target;
}

interface SessionOptions {
  target: Target;
  login: Pick<ConnectOptions, 'username' | 'password' | 'db'>;
  /** `preferred` settles for RESP2 on a server that has no HELLO. */
  resp3: boolean | 'preferred';
  style: OutputStyle;
  /** An error reply is thrown instead of printed. */
  stopOnError: boolean;
  /** What to do about MOVED and ASK, other than print them. `announce` follows them, and says so. */
  redirects: 'follow' | 'announce' | undefined;
  isVerbose: boolean;
}

/** Nodes that disagree can send a command round in a circle. */
const MAX_REDIRECTS = 16;

/** Runs commands and prints their replies. It follows the connection's state, to show it and to restore it. */
export class Session {
  private target: Target;
  private link: Link | undefined;
  private login: SessionOptions['login'];
  private resp3: SessionOptions['resp3'];
  /** The commands queued since MULTI. */
  private queued: string[][] | undefined;
  private isWatching = false;

  constructor(readonly options: SessionOptions) {
    this.target = options.target;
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
    return `${this.target.name}${db ? `[${db}]` : ''}${this.queued ? '(TX)' : ''}> `;
  }

  /** The open connection, or a new one with the same user, database and protocol. */
  async connect(): Promise<Link> {
    if (this.link?.isOpen) return this.link;
    if (this.queued) {
      this.queued = undefined;
      throw new LinkLost('Error: the connection was lost, and the open transaction with it');
    }
    const link = new Link(await this.target.open());
    this.link = link;
    this.isWatching = false;
    if (this.options.isVerbose) warn(`Connected to ${this.target.name}`);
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
    await this.connect();
    const words = command.slice(0, 8).map((word) => asBuffer(word).toString('utf8', 0, 4096));
    const name = words[0].toLowerCase();
    try {
      if (/^([ps]?subscribe)$/.test(name) && this.options.style.format === 'terminal') {
        await print('Reading messages... (press Ctrl-C to quit)\n');
      }
      const [link, first] = await this.deliver(command);
      const reply = await this.printReply(link, first, name, command.length, givesReport(words));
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

  /** Sends a command to the node that takes it, and gives the first frame of its answer. */
  private async deliver(command: Uint8Array[]): Promise<[Link, Frame]> {
    let link = this.link as Link;
    for (let redirects = 0; ; redirects++) {
      link.send(command);
      const first = await link.next();
      const other = redirects < MAX_REDIRECTS ? await this.followRedirect(first) : undefined;
      if (other === undefined) return [link, first];
      link = other;
    }
  }

  /** Watched keys and queued commands belong to their connection, so with those it stays where it is. */
  private async followRedirect(reply: Frame): Promise<Link | undefined> {
    const { redirects, isVerbose } = this.options;
    if (!redirects || reply.type !== 'error' || this.isWatching || this.queued?.length) return undefined;
    const [, kind, slot, host, port] = /^(MOVED|ASK) (\d+) ([\w.:-]*):(\d+)$/.exec(textOf(reply)) ?? [];
    const target = kind && this.target.sibling?.(host, Number(port));
    if (!target) return undefined;
    const notice = `-> Redirected to slot [${slot}] located at ${target.name}`;
    if (redirects === 'announce') await print(`${notice}\n`);
    else if (isVerbose) warn(notice);
    const { queued } = this;
    this.close();
    this.queued = undefined;
    this.target = target;
    const link = await this.connect();
    if (kind === 'ASK') await link.call('ASKING');
    if (queued) await link.call('MULTI');
    this.queued = queued;
    return link;
  }

  /** Prints pushes up to the command's own reply, and that reply. The SUBSCRIBE family answers once per channel. */
  private async printReply(
    link: Link,
    first: Frame,
    name: string,
    length: number,
    isReport: boolean,
  ): Promise<Frame> {
    const isSubscription = /^[ps]?(un)?subscribe$/.test(name);
    for (let frame = first, confirmations = Math.max(1, length - 1); ; frame = await link.next()) {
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
      this.isWatching &&= this.queued === undefined;
      this.queued = undefined;
      for (const [i, result] of itemsOf(reply).entries()) if (queued[i]) this.follow(queued[i], result);
    }
    if (reply.type === 'error') return;
    if (name === 'multi') this.queued = [];
    if (name === 'discard' || name === 'reset') this.queued = undefined;
    if (/^(watch|unwatch|discard|reset)$/.test(name)) this.isWatching = name === 'watch';
    if (name === 'select') this.login.db = Number(args[0]);
    if (name === 'auth') this.login = { db: this.login.db, username: args.at(-2), password: args.at(-1) };
    const auth = name === 'hello' ? args.findIndex((word) => word.toLowerCase() === 'auth') : -1;
    if (auth >= 0) this.follow(args.slice(auth, auth + 3), reply);
    if (name === 'hello' || name === 'reset') this.resp3 = reply.type === 'map';
    if (name === 'reset') this.login = {};
    if (name === 'quit') this.close();
  }
}
