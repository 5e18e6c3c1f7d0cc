import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { type Core, checkOptions, configChanges, INT_MAX, randomHex } from '@russet/keyspace/host';
import { answer, type Policy, Refusal } from '@russet/upstash/host';
import { Capacity } from '../network/capacity';
import { Listeners, peerOf } from '../network/listeners';
import { clientOutputBufferLimit } from '../network/settings';
import { StartupError } from '../startup-error';
import { requestOf, send } from './bridge';
import { httpMaxBodySize, httpPort, httpTimeout, httpToken, httpUser } from './settings';

export interface HttpOptions {
  /** Any free one unless given. */
  port?: number;
  /** A random one unless given. */
  token?: string;
  /** The ACL user that requests run as. */
  user?: string;
}

/** The options of an Upstash client. */
export interface HttpEndpoint {
  url: string;
  token: string;
}

const TOKEN_BYTES = 24;
/** How often Node looks for requests that are taking too long to arrive. */
const CHECK_MS = 1000;

/** Serves Upstash's REST protocol, on the addresses of the RESP port. */
export class HttpListener {
  private isEnabled = false;
  /** With their open requests. Node tells only the first of several on one socket that it has closed. */
  private readonly sockets = new Map<Socket, Set<AbortController>>();

  constructor(private readonly core: Core) {
    core.hooks.closed.listen(() => {
      for (const socket of this.sockets.keys()) socket.destroy();
    });
  }

  get endpoint(): HttpEndpoint | undefined {
    const { config } = this.core;
    if (config.get(httpPort) === 0) return undefined;
    return {
      url: this.core.use(Listeners).urlOf('http', config.get(httpPort)),
      token: config.get(httpToken),
    };
  }

  /** For `startServer`, which needs no port or token to be chosen. */
  enable(given: true | HttpOptions): void {
    const options = given === true ? {} : given;
    checkOptions(options, { caller: "startServer's http", names: ['port', 'token', 'user'] });
    const { config } = this.core;
    if (!config.isSet(httpToken)) config.record(httpToken, randomHex(TOKEN_BYTES));
    const settings = Object.entries(options).map(([name, value]) => [`http-${name}`, value]);
    config.change(configChanges(Object.fromEntries(settings)));
    this.isEnabled = true;
  }

  async open(): Promise<void> {
    const { core } = this;
    const { config } = core;
    if (!this.isEnabled && config.get(httpPort) === 0) return;
    if (config.get(httpToken) === '') throw new StartupError('http-port needs an http-token');
    const policy: Policy = {
      tokenDigest: config.format(httpToken).slice('#'.length),
      user: config.get(httpUser),
      maxBodySize: config.get(httpMaxBodySize),
      timeout: config.get(httpTimeout) * 1000,
      get maxBacklog() {
        return config.get(clientOutputBufferLimit).pubsub.hard || INT_MAX;
      },
    };
    const port = await core.use(Listeners).listenOnTcp(config.get(httpPort), () => this.createServer(policy));
    config.record(httpPort, port);
    core.log('notice', `Serving Upstash's REST protocol at ${this.endpoint?.url}`);
  }

  private createServer(policy: Policy): Server {
    // The handler times a body that it reads. Node's limit is for the rest of one that was refused.
    const limits = {
      headersTimeout: policy.timeout,
      requestTimeout: policy.timeout + CHECK_MS,
      connectionsCheckingInterval: CHECK_MS,
    };
    return process
      .getBuiltinModule('node:http')
      .createServer(limits, (incoming, outgoing) => this.serve(policy, incoming, outgoing))
      .on('connection', (socket: Socket) => this.accept(socket));
  }

  private accept(socket: Socket): void {
    const capacity = this.core.use(Capacity);
    if (capacity.isOutOfDescriptors) {
      this.core.stats.connectionsRejected++;
      socket.destroy();
      return;
    }
    this.core.stats.connectionsReceived++;
    capacity.hold(socket);
    const requests = new Set<AbortController>();
    this.sockets.set(socket, requests);
    socket.once('close', () => {
      this.sockets.delete(socket);
      for (const request of requests) request.abort();
    });
  }

  private async serve(policy: Policy, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const dropped = new AbortController();
    const requests = this.sockets.get(incoming.socket)?.add(dropped);
    try {
      const response = await this.respondTo(policy, incoming, dropped.signal);
      // The rest of a refused body is thrown away, as its sender may not read until it has sent it all.
      incoming.resume();
      if (response.status === 408) outgoing.setHeader('connection', 'close');
      await send(response, outgoing, policy.timeout);
    } catch (error) {
      this.core.log('verbose', `Dropped an HTTP request: ${(error as Error).message}`);
      outgoing.destroy();
    } finally {
      requests?.delete(dropped);
    }
  }

  private async respondTo(policy: Policy, incoming: IncomingMessage, signal: AbortSignal): Promise<Response> {
    try {
      if (this.core.use(Capacity).isFull) throw new Refusal(503, 'ERR max number of clients reached');
      return await answer(this.core, policy, requestOf(incoming, signal), peerOf(incoming.socket, ''));
    } catch (error) {
      if (error instanceof Refusal) return error.toResponse();
      throw error;
    }
  }
}
