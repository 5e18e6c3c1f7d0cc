import { type Command, Flag } from '../../catalog/command';
import { INT_MAX, integer, memory, oneOf, type Setting, setting, YES_OR_NO } from '../../config/setting';
import { CommandError, OUT_OF_MEMORY } from '../../errors';
import { type Attempt, Stage } from '../../runtime/admission';
import type { Core } from '../../runtime/core';
import { type JsHeap, ObjectLimit } from '../../runtime/object-limit';
import { type Job, Next } from '../../time/background';
import { stopwatch } from '../../time/stopwatch';
import { type Candidates, DrawnKeys, KeysWithObjects, POLICIES, type Policy } from './candidates';

export const maxMemory = setting({
  name: 'maxmemory',
  type: memory(0, 2n ** 64n - 1n),
  default: 0,
  summary: 'The most bytes that the data may take, as `used_memory` counts them; 0 is no limit.',
  apply: (core) => core.use(Eviction).configure(),
});

export const maxMemoryPolicy = setting<Policy>({
  name: 'maxmemory-policy',
  type: oneOf(...POLICIES),
  default: 'noeviction',
  summary:
    "Which keys are evicted when the data passes maxmemory or its share of Node's heap: `allkeys-` or `volatile-` with `lru`, `lfu`, `lrm` or `random`; `volatile-ttl`; or `noeviction`.",
  apply(core, policy) {
    core.access.countsFrequency = policy.endsWith('lfu');
    core.access.countsReads = !policy.endsWith('lrm');
    core.use(Eviction).configure();
  },
});

const samples = setting({
  name: 'maxmemory-samples',
  type: integer(1, 64),
  default: 5,
  summary: 'How many keys are compared to choose each one to evict.',
});

const tenacity = setting({
  name: 'maxmemory-eviction-tenacity',
  type: integer(0, 100),
  default: 10,
  summary:
    'How long one command may spend evicting keys before the rest is left to the background, from 0 to 100; 10 is 0.5 ms, and 100 is no limit.',
});

const replicaIgnoresLimit = setting({
  name: 'replica-ignore-maxmemory',
  aliases: ['slave-ignore-maxmemory'],
  type: YES_OR_NO,
  default: true,
  summary: 'Whether a replica ignores its own maxmemory, and leaves eviction to its primary.',
});

export const EVICTION_SETTINGS: Setting[] = [
  maxMemory,
  maxMemoryPolicy,
  samples,
  tenacity,
  replicaIgnoresLimit,
  setting({
    name: 'lfu-log-factor',
    type: integer(0, INT_MAX),
    default: 10,
    summary:
      'Under an LFU eviction policy: the higher, the more uses of a key it takes to raise its counter.',
    apply(core, factor) {
      core.access.logFactor = factor;
    },
  }),
  setting({
    name: 'lfu-decay-time',
    type: integer(0, INT_MAX),
    default: 1,
    summary:
      "Under an LFU eviction policy, the idle minutes in which a key's counter falls by one; 0 is never.",
    apply(core, minutes) {
      core.access.decayMinutes = minutes;
    },
  }),
];

/** However short the time allowed, a command evicts this many keys if it needs to. */
const MIN_EVICTIONS = 16;

/** Which limit the data is beyond. */
type Excess = 'maxmemory' | 'objects';

/** The error for a command that adds data, if the latest eviction could not make room. */
export function memoryRefusal(core: Core): CommandError | undefined {
  return core.peek(Eviction)?.refusal;
}

/**
 * The same for a script's first write. Redis lets one that begins by deleting go on to add without bound,
 * for which the JavaScript heap has no room.
 */
export function firstWriteRefusal(core: Core, command: Command): CommandError | undefined {
  if (command.is(Flag.DenyOom)) return memoryRefusal(core);
  return command.is(Flag.Write) && core.peek(ObjectLimit)?.isAtBrink ? memoryRefusal(core) : undefined;
}

/** Makes an engine evict or refuse before its data fills the runtime's heap. */
export function keepWithinJsHeap(core: Core, jsHeap: JsHeap): void {
  core.use(ObjectLimit).watch(jsHeap, () => core.use(Eviction).arm());
}

/**
 * Keeps the data within its limits, before each command and in the background. Within them it checks no command:
 * the heap raises an alarm when one is passed.
 */
class Eviction implements Job {
  isScheduled = false;
  refusal: CommandError | undefined = undefined;
  private limit = Number.POSITIVE_INFINITY;
  private isArmed = false;
  private candidates: Record<Excess, Candidates> | undefined = undefined;
  private readonly objects: ObjectLimit;

  constructor(private readonly core: Core) {
    this.objects = core.use(ObjectLimit);
    core.context.heap.onAlarm = () => this.arm();
    this.configure();
  }

  configure(): void {
    const { core } = this;
    const policy = core.config.get(maxMemoryPolicy);
    this.limit = core.config.get(maxMemory) || Number.POSITIVE_INFINITY;
    this.candidates =
      policy === 'noeviction'
        ? undefined
        : { maxmemory: new DrawnKeys(core, policy), objects: new KeysWithObjects(core, policy) };
    this.disarm();
    if (this.isWellWithin) return;
    this.arm();
    core.background.schedule(this, Next.Soon);
  }

  /** Called in the middle of an allocation, so it leaves the work to the next command. */
  arm(): void {
    this.core.context.heap.alarmBytes = Number.POSITIVE_INFINITY;
    if (!this.isArmed) this.core.admission.set(Stage.Memory, this.admit);
    this.isArmed = true;
  }

  run(until: number): Next {
    return this.evict(until) === 'unfinished' ? Next.Soon : Next.Done;
  }

  private disarm(): void {
    this.core.context.heap.alarmBytes = this.limit;
    if (this.isArmed) this.core.admission.set(Stage.Memory, undefined);
    this.isArmed = false;
    this.refusal = undefined;
  }

  private readonly admit = ({ client, command, flags }: Attempt): undefined => {
    const { core } = this;
    // While a script has yielded, its keys must stay as they are.
    if (core.depth === 0) {
      const outcome = this.excess === undefined ? 'within' : this.evict(stopwatch() + this.allowedMs);
      if (outcome === 'unfinished') core.background.schedule(this, Next.Soon);
      this.refusal = outcome === 'stuck' ? this.refusalFor(this.excess) : undefined;
      if (outcome === 'within' && this.isWellWithin) this.disarm();
    }
    const isQueued = client.transaction !== undefined && !command.is(Flag.NotQueued);
    if (this.refusal !== undefined && (isQueued || flags & Flag.DenyOom)) throw this.refusal;
  };

  private refusalFor(excess: Excess | undefined): CommandError {
    if (excess !== 'objects') return OUT_OF_MEMORY;
    return this.refusal === undefined || this.refusal === OUT_OF_MEMORY
      ? new CommandError(`OOM command not allowed: ${this.objects.shortage}`)
      : this.refusal;
  }

  /** Whether only growth can pass a limit, and not the end of a save or a promotion too. */
  private get isWellWithin(): boolean {
    return this.core.context.heap.usedBytes <= this.limit && !this.objects.isPassed();
  }

  /** What only a snapshot keeps is left out, as Redis leaves out the pages of its fork. */
  private get excess(): Excess | undefined {
    const { config, context, reclaimer, isReplica, isLoading } = this.core;
    if (isLoading || (isReplica && config.get(replicaIgnoresLimit))) return undefined;
    const held = reclaimer.bytesHeldForSnapshot;
    if (context.heap.usedBytes - held > this.limit) return 'maxmemory';
    return this.objects.isPassed(held) ? 'objects' : undefined;
  }

  private get allowedMs(): number {
    const level = this.core.config.get(tenacity);
    if (level === 100) return Number.POSITIVE_INFINITY;
    return level <= 10 ? level * 0.05 : 0.5 * 1.15 ** (level - 10);
  }

  private evict(until: number): 'within' | 'unfinished' | 'stuck' {
    const { core } = this;
    if (core.areWritesPaused) return 'within';
    for (let count = 1, excess = this.excess; excess !== undefined; count++, excess = this.excess) {
      // What is already waiting to be freed comes first, or more keys would go than need to.
      if (!core.reclaimer.freeSome() && !this.evictOne(excess)) return 'stuck';
      if (count % MIN_EVICTIONS === 0 && stopwatch() > until && !this.objects.isAtBrink) return 'unfinished';
    }
    return 'within';
  }

  private evictOne(excess: Excess): boolean {
    const { core, candidates } = this;
    return (
      candidates !== undefined && core.atomically(() => candidates[excess].step(core.config.get(samples)))
    );
  }
}
