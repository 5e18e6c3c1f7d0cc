import assert from 'node:assert/strict';
import { Random, Slice } from '@russet/bytes/internals';
import {
  Client,
  type Command,
  type Core,
  createEngine,
  execute,
  FeedTarget,
  Session,
} from '@russet/keyspace/host';
import { encodeCommand, type Frame, FrameDecoder } from '@russet/resp';
import { withModules } from '../../apps/server/src/modules';
import { ShapeCheck } from '../differential/harness/shapes';
import { CallMaker } from './arguments';
import { contentsOf, describe, save } from './contents';
import { MODULE_REFILL } from './module-values';
import { RollingSnapshots } from './rolling-snapshots';

const START = 1_000_000;
const LIMITS = { 'proto-max-bulk-len': '1mb', 'slowlog-log-slower-than': -1 };
const TINY_ENCODINGS = {
  'hash-max-listpack-entries': 3,
  'set-max-intset-entries': 3,
  'set-max-listpack-entries': 4,
  'zset-max-listpack-entries': 3,
  'list-max-listpack-size': 2,
  'list-compress-depth': 1,
  'stream-node-max-entries': 2,
  'hll-sparse-max-bytes': 30,
};
/** Run now and then, so that commands meet values and not only missing keys. */
const REFILL = [
  'mset string0 10 string1 text',
  'setrange string1 17000 long',
  'hset hash0 a 1 b 2 c x d 4',
  'rpush list0 a b c 1 2 a',
  'sadd set0 1 2 3 a b',
  'zadd sorted-set0 1 a 2 b 2 c 3479099956230698 d',
  'arset array0 0 a b 1 2.5 c d e f g h 1234567890 longer-text',
  'xadd stream0 * a 1',
  'xgroup create stream0 g 0',
  'xreadgroup group g g streams stream0 >',
  ...MODULE_REFILL,
].map((line) => line.split(' '));
/** After these, replies and commands no longer pair off. */
const ENDS_PAIRING = /subscribe$|^monitor$|^client\|reply$/;

function feedBytes(session: Session, bytes: Uint8Array): void {
  session.receive(bytes, 0, bytes.length);
  while (session.run());
}

class Caller {
  readonly session: Session;
  readonly decoder = new FrameDecoder();
  readonly shapes = new ShapeCheck();
  owedReplies = 0;
  isPaired = true;

  constructor(readonly client: Client) {
    this.session = new Session(client);
  }

  /** Throws on bytes that are not RESP, or a reply too many or too few. */
  takeReplies(): Frame[] {
    const { client, decoder } = this;
    while (this.session.run());
    if (client.reply.length > 0) decoder.write(client.reply.take());
    const replies: Frame[] = [];
    for (let frame = decoder.read(); frame; frame = decoder.read())
      if (frame.type !== 'push') replies.push(frame);
    this.owedReplies -= replies.length;
    if (this.isPaired && !client.isClosed)
      assert.equal(this.owedReplies, client.isSuspended ? 1 : 0, 'replies owed');
    return replies;
  }
}

/** Random calls from a few clients to a new engine, whose write feed goes to a second one. */
export class CommandRound {
  readonly history: string[][] = [];
  /** The commands that have given something other than an error. */
  readonly succeeded = new Set<string>();
  private readonly core: Core;
  private readonly follower: Core;
  private readonly maker: CallMaker;
  private callers: Caller[] = [];
  private fedUnits = 0;

  constructor(private readonly seed: number) {
    const config = { ...LIMITS, ...(seed % 2 === 0 ? TINY_ENCODINGS : {}) };
    const log = (_: string, message: string) => assert.doesNotMatch(message, /internal error/i);
    this.core = createEngine(withModules({ seed, config, log })).core;
    this.follower = createEngine(withModules({ seed: seed + 1, config, log })).core;
    this.maker = new CallMaker(this.core.catalog, new Random(seed));
    this.core.clock.freeze(START);
    // A replay must not depend on when it happens.
    this.follower.clock.freeze(START * 100);
    this.follower.demands.set(this, { isReplica: true });
    this.core.expiry.isEnabled = seed % 3 !== 0;
    const link = new Session(new Client(this.follower, 'primary'));
    const replay = (unit: Slice) => {
      this.fedUnits++;
      feedBytes(link, unit.view());
      link.client.reply.clear();
    };
    this.core.feed.subscribe(FeedTarget.Replicas, replay, assert.fail);
  }

  play(calls: number): void {
    const { core, follower, maker } = this;
    const snapshots = new RollingSnapshots(core, new Random(this.seed));
    try {
      while (this.history.length < calls) {
        if (maker.oneIn(30)) core.clock.advance(maker.pick([1, 10, 1000]));
        this.send(this.nextCaller(), maker.oneIn(5) ? maker.pick(REFILL) : maker.next());
        if (maker.oneIn(25)) core.check();
        snapshots.advance();
        if (maker.oneIn(25)) snapshots.roll();
        if (maker.oneIn(50)) core.background.tick();
        if (maker.oneIn(100)) core.reclaimer.purge();
      }
      snapshots.finish();
      core.check();
      assert.deepEqual([...follower.stats.errorsByCode], [], 'errors in the replay');
      assert.deepEqual(contentsOf(follower), contentsOf(core));
      this.checkNoLeak();
    } finally {
      core.close();
      follower.close();
    }
  }

  /** Clients that are gone or stuck are replaced, and now and then one leaves in the middle of anything. */
  private nextCaller(): Caller {
    const { maker } = this;
    if (this.core.areWritesPaused && maker.oneIn(5)) this.force('client unpause');
    for (const caller of this.callers) {
      const { client, isPaired } = caller;
      caller.takeReplies();
      if (client.closesAfterReply || maker.oneIn(isPaired && !client.isSuspended ? 200 : 15)) client.close();
    }
    this.callers = this.callers.filter(({ client }) => !client.isClosed);
    const ready = this.callers.filter(({ client }) => !client.isSuspended && client.postponed === undefined);
    if (ready.length >= 3) return maker.pick(ready);
    const client = new Client(this.core);
    // Most stay clear of the passwords and rules that the round has set.
    client.isTrusted = !maker.oneIn(4);
    client.isAuthenticated = true;
    client.reply.protocol = maker.pick([2, 3]);
    this.callers.push(new Caller(client));
    return this.callers[this.callers.length - 1];
  }

  private send(caller: Caller, call: string[]): void {
    const { client } = caller;
    if (client.transaction !== undefined && this.maker.oneIn(4)) call = ['exec'];
    this.history.push(call);
    const args = call.map(Slice.fromLatin1);
    const command = this.core.catalog.resolve(args);
    const assertUnchanged = this.watch(client, call);
    const stopWatchingKeys = this.watchKeys(client, command, args);
    caller.isPaired &&= !ENDS_PAIRING.test(command?.fullName ?? '');
    caller.owedReplies++;
    feedBytes(caller.session, encodeCommand(args.map((argument) => argument.view())));
    stopWatchingKeys();
    const [reply] = caller.takeReplies();
    if (caller.isPaired && reply?.type === 'error') assertUnchanged();
    else if (command !== undefined) this.succeeded.add(command.fullName);
    if (caller.isPaired && reply !== undefined)
      assert.equal(caller.shapes.faultIn(call, reply, client.reply.protocol), undefined);
    if (reply?.type === 'bulk' && reply.bytes.length < 1000)
      this.maker.remember(new Slice(reply.bytes).latin1());
  }

  /** Returns a check that neither the keys that a call names nor the feed have changed, except by expiry or eviction. */
  private watch({ db }: Client, call: string[]): () => void {
    const { core, fedUnits } = this;
    const losses = () => core.stats.expiredKeys + core.stats.expiredFields + core.stats.evictedKeys;
    const lossesBefore = losses();
    const before = [...new Set(call)].map((key) => [key, save(db, key)] as const);
    return () => {
      if (losses() !== lossesBefore) return;
      assert.equal(this.fedUnits, fedUnits, 'a failed command reached the feed');
      for (const [key, saved] of before) {
        const now = save(db, key);
        const isSame =
          now?.deadline === saved?.deadline &&
          Buffer.compare(now?.payload ?? Buffer.of(), saved?.payload ?? Buffer.of()) === 0;
        if (!isSame) assert.equal(describe(now), describe(saved), `a failed command changed ${key}`);
      }
    };
  }

  /** ACL rules go by the keys that a command declares, so it must change no other. */
  private watchKeys(client: Client, command: Command | undefined, args: Slice[]): () => void {
    const { core } = this;
    const changed: string[] = [];
    const note = (_: unknown, key: Slice, cause: string) => {
      if (cause === 'command' && core.caller === client) changed.push(key.latin1());
    };
    core.hooks.keyChanged.listen(note, command?.group !== 'scripting' && command?.name !== 'exec');
    return () => {
      core.hooks.keyChanged.listen(note, false);
      const declared = () => command?.findKeys(args)?.map(({ index }) => args[index].latin1()) ?? [];
      for (const key of changed) assert(declared().includes(key), `${key} is not a declared key`);
    };
  }

  private checkNoLeak(): void {
    const { core } = this;
    for (const { client } of this.callers) client.close();
    // A table that has been emptied key by key keeps its buckets, and FLUSHALL passes it over.
    for (const database of core.databases)
      core.atomically(() => database.setString(Slice.from('k'), Slice.from('v')));
    this.force('flushall');
    core.reclaimer.purge();
    assert.equal(
      core.context.heap.usedBytes,
      createEngine().core.context.heap.usedBytes,
      'bytes in the heap',
    );
  }

  /** Runs a command whatever pause, password or limit is in force. */
  private force(line: string): void {
    const args = line.split(' ').map(Slice.fromLatin1);
    execute(new Client(this.core, 'aof'), this.core.catalog.resolve(args) as Command, args);
  }
}
