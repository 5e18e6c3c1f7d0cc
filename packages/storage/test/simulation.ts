import { Slice } from '@russet/bytes';
import { Random } from '@russet/bytes/internals';
import { createEngine } from '@russet/keyspace';
import { Client, dispatch } from '@russet/keyspace/host';
import { AppendLog, receiveSnapshot } from '@russet/storage';
import { newDisk, open } from './support';

export const POLICIES = ['always', 'everysec', 'no', 'rdb-only'];
const ACTIONS = 40;

/**
 * One engine's life: random writes, saves, rewrites, full syncs and restarts, with their background work in random
 * order. After every disk operation the disk is copied as a power cut would leave it, and as a kill would. Each
 * copy must open, and hold one of the states that the data has been in, no older than was promised by then.
 */
export class Simulation {
  readonly counts = { cuts: 0, kills: 0, duringRecovery: 0, fullSyncs: 0 };
  private readonly random: Random;
  private readonly config;
  /** What is copied, and what the engine uses, which may be a layer over it. */
  private disk;
  private mounted;
  private node;
  /** The digest after each transaction. */
  private states: string[] = [];
  /** The index of the latest state that must survive. */
  private promised = { cut: 0, kill: 0 };
  /** On a disk that stores late, `promised` as it was when the last flush began. */
  private flushed = this.promised;
  private crashes = [];
  /** Whether writes are promised to be in the AOF: not from when it is turned off until its next rewrite is done. */
  private isLogged = false;
  /** States by the position at which the log says, as to WAITAOF, that they are synced. */
  private positions: [position: number, state: number][] = [];
  /** What is promised once all background work is over. */
  private pending = 0;
  private sync: { isWanted: boolean } | undefined;
  private failure: unknown;
  private serial = 0;

  constructor(
    private readonly seed: number,
    private readonly policy: string,
    /** Gives the engine's disk. */
    private readonly mount = async (disk) => disk,
  ) {
    this.random = new Random(seed);
    this.config =
      policy === 'rdb-only'
        ? { appendonly: 'no' }
        : { appendfsync: policy, 'aof-timestamp-enabled': seed % 3 === 0 };
  }

  async run() {
    const { write, pipeline, save, backgroundSave, rewrite, fullSync, promote, toggleAof, second, restart } =
      this.actions;
    const common = [write, write, write, write, pipeline, save, backgroundSave, fullSync, restart];
    const choices =
      this.policy === 'rdb-only'
        ? common
        : [...common, rewrite, rewrite, fullSync, promote, toggleAof, second];
    await this.start(newDisk());
    for (let i = 0; i < ACTIONS; i++) {
      await choices[this.random.below(choices.length)]();
      if (this.random.below(8) === 0) await this.settle();
      for (let steps = this.random.below(8); steps > 0; steps--) await this.node.step();
      await this.checkCrashes();
    }
    await this.settle();
    await this.checkCrashes();
    const litter = ['/data', '/data/appendonlydir'].flatMap((path) =>
      this.mounted.stat(path) ? this.mounted.list(path) : [],
    );
    if (litter.some((name) => /^temp-.*\.(rdb|manifest)$/.test(name))) this.fail(`it has left ${litter}`);
    this.stop();
    return this.counts;
  }

  private readonly actions = {
    write: () => {
      for (const command of this.transaction()) this.node.engine.call(...command);
      this.noteState();
      this.acknowledge();
    },
    /** As a server does for a socket: several transactions, one write, and then the replies. */
    pipeline: () => {
      const client = new Client(this.node.core);
      for (let i = 0; i < 3; i++) {
        for (const command of this.transaction()) dispatch(client, command.map(Slice.from));
        this.noteState();
      }
      this.node.core.use(AppendLog).write();
      this.acknowledge();
      client.close();
    },
    save: () => {
      if (this.info('rdb_bgsave_in_progress')) return;
      this.node.call('SAVE');
      this.promise(this.latest);
    },
    backgroundSave: () => {
      if (this.info('rdb_bgsave_in_progress')) return;
      this.node.call('BGSAVE SCHEDULE');
      this.pending = this.latest;
    },
    rewrite: () => {
      if (!this.info('aof_rewrite_in_progress')) this.node.call('BGREWRITEAOF');
      else return;
      if (this.isLogged) this.pending = this.latest;
    },
    toggleAof: () => {
      this.node.call(`CONFIG SET appendonly ${this.info('aof_enabled') ? 'no' : 'yes'}`);
      this.isLogged = false;
      this.pending = 0;
    },
    second: () => {
      this.node.tick();
      if (this.isLogged && this.policy === 'everysec') this.pending = this.latest;
    },
    fullSync: () => {
      if (this.sync === undefined) void this.receive();
    },
    promote: () => {
      if (this.sync !== undefined) this.sync.isWanted = false;
    },
    restart: async () => {
      // A page cannot sync, and promises nothing for a power cut.
      const how = this.mounted.isLate ? 2 * this.random.below(2) : this.random.below(3);
      if (how === 0) {
        this.actions.promote();
        this.node.shutDown();
        this.promise(this.latest);
        await this.flush();
      }
      if (this.mounted.isLate) this.promised = this.flushed;
      const disk = how === 1 ? this.disk.afterPowerCut(() => this.random.fraction()) : this.disk.afterKill();
      if (how === 1) this.promised.kill = this.promised.cut;
      this.stop();
      await this.checkCrashes();
      await this.start(disk);
    },
  };

  private get latest() {
    return this.states.length - 1;
  }

  private transaction() {
    const serial = `${++this.serial}`;
    const filler = serial.repeat(this.random.below(10) === 0 ? 600 : 3);
    const changes = [
      ['SET', 'serial', serial],
      ['SET', `key:${this.random.below(5)}`, filler],
      ['RPUSH', 'list', serial],
    ];
    return this.random.below(4) === 0 ? [changes[2]] : [['MULTI'], ...changes, ['EXEC']];
  }

  private async receive() {
    const sync = { isWanted: true };
    const primary = createEngine();
    for (const command of [...this.transaction(), ...this.transaction()]) primary.call(...command);
    const snapshot = primary.snapshot();
    primary.close();
    const { mounted } = this;
    const pause = () => new Promise((resolve) => mounted.defer(resolve));
    this.sync = sync;
    await receiveSnapshot(this.node.core, {
      chunks: (async function* () {
        for (const chunk of [snapshot.subarray(0, 50), snapshot.subarray(50)])
          yield pause().then(() => chunk);
      })(),
      async whenWritable(change) {
        await pause();
        if (!sync.isWanted) throw new Error('promoted');
        change();
      },
      onLoaded: () => {
        this.counts.fullSyncs++;
        this.noteState();
        if (this.isLogged) this.promised.kill = this.latest;
        if (this.isLogged) this.pending = this.latest;
      },
    }).catch((error) => {
      if (sync.isWanted) this.failure = error;
    });
    if (this.sync === sync) this.sync = undefined;
  }

  private async start(disk) {
    this.disk = disk;
    this.positions = [];
    this.pending = 0;
    disk.onOperation = (operation) => this.crashes.push(...this.crashesOf(disk, operation, this.promises()));
    this.flushed = { ...this.promised };
    this.mounted = await this.mount(disk);
    this.node = open(this.mounted, this.config, (count) => this.random.below(count));
    this.isLogged = this.policy !== 'rdb-only';
    if (this.states.length === 0) this.noteState();
    const state = this.stateOf(this.node, 'a restart', this.promised.kill);
    await this.checkCrashes();
    this.states.length = state + 1;
    this.promised.kill = state;
  }

  private stop() {
    this.actions.promote();
    this.sync = undefined;
    this.disk.onOperation = () => {};
    this.node.core.close();
  }

  private async settle() {
    await this.node.settle();
    this.promise(this.pending);
    await this.flush();
    if (this.isLogged || !this.info('aof_enabled')) return;
    this.isLogged = true;
    this.promised.kill = this.latest;
  }

  private async flush() {
    if (!this.mounted.isLate) return;
    const { cut } = this.flushed;
    const { kill } = this.promised;
    await Promise.all([this.mounted.stored(), this.node.settle()]);
    this.flushed = { cut, kill };
  }

  private info(field) {
    return this.node.call('INFO persistence').includes(`${field}:1`);
  }

  private noteState() {
    this.states.push(this.node.call('DEBUG DIGEST'));
    const { isOn, position } = this.node.core.use(AppendLog);
    if (isOn) this.positions.push([position, this.latest]);
  }

  private acknowledge() {
    if (!this.isLogged) return;
    this.promised.kill = this.latest;
    if (this.policy === 'always') this.promised.cut = this.latest;
  }

  private promise(state) {
    for (const kind of ['cut', 'kill']) this.promised[kind] = Math.max(this.promised[kind], state);
  }

  private promises() {
    const synced = this.node?.core.use(AppendLog).syncedPosition;
    this.promise(this.positions.findLast(([position]) => position <= synced)?.[1] ?? 0);
    return this.mounted?.isLate ? this.flushed : this.promised;
  }

  private crashesOf(disk, operation, { cut, kill }) {
    const killed = { kind: 'kills', operation, disk: disk.afterKill(), cut, kill };
    if (this.mounted?.isLate) return [killed];
    return [
      { kind: 'cuts', operation, disk: disk.afterPowerCut(() => this.random.fraction()), cut, kill: cut },
      killed,
    ];
  }

  private async checkCrashes() {
    if (this.failure !== undefined) throw this.failure;
    const complaint = this.node.log.find((line) => /Cannot|failed/.test(line));
    if (complaint !== undefined) this.fail(complaint);
    // What has been promised since the last operation must hold too.
    if (!this.node.core.isClosed)
      this.crashes.push(...this.crashesOf(this.disk, 'the last reply', this.promises()));
    for (const crash of this.crashes.splice(0)) await this.recover(crash, this.random.below(40) === 0);
  }

  private async recover(crash, crashesAgain) {
    const { kind, operation, disk, kill } = crash;
    const place = `${kind} after ${operation}`;
    const further = [];
    if (crashesAgain)
      disk.onOperation = (next) =>
        further.push(...this.crashesOf(disk, `${next}, in recovery from ${place}`, crash));
    let node: ReturnType<typeof open>;
    try {
      node = open(await this.mount(disk), this.config);
    } catch (error) {
      this.fail(`${place}: it does not start: ${error.message}`);
    }
    this.stateOf(node, place, kill);
    node.core.close();
    this.counts[kind]++;
    this.counts.duringRecovery += further.length / 2;
    for (const each of further) await this.recover(each, false);
  }

  private stateOf(node, place, promised) {
    const state = this.states.indexOf(node.call('DEBUG DIGEST'));
    if (state < 0) this.fail(`${place}: the data was never in this state`);
    if (state < promised) this.fail(`${place}: state ${promised} was promised, but ${state} is found`);
    return state;
  }

  private fail(message): never {
    throw new Error(`Seed ${this.seed}, ${this.policy}: ${message}`);
  }
}
