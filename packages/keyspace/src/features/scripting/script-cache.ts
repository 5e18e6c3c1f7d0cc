import { Slice } from '@russet/bytes';
import type { Lua, Reference, Sandbox } from '@russet/lua';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';
import { Executor, type Program } from './executor';
import { mayDeclareKeyLocking } from './key-locking';
import { Machine } from './machine';
import { comparable, Recent } from './recent';
import { EVAL_API, redisApi, sha1Hex } from './redis-api';
import { ScriptFlag, scriptFlagsOf } from './shebang';

/** Of the scripts that came by EVAL. Those from SCRIPT LOAD all stay. */
const MAX_EVICTABLE = 500;
export const NAME_LENGTH = 40;

class Script implements Program {
  readonly kind = 'script';
  readonly flags: number;
  readonly nameBytes: Slice;
  lastUse = 0;
  private generation = 0;
  private reference: Reference = 0;

  constructor(
    /** The SHA-1 of its source, in hexadecimal. */
    readonly name: string,
    readonly source: Slice,
    readonly machine: Machine,
  ) {
    this.nameBytes = comparable(Slice.fromLatin1(name));
    this.flags = scriptFlagsOf(source);
    this.compile();
  }

  push(): Sandbox {
    const { sandbox } = this.machine;
    if (this.generation !== this.machine.generation) this.compile();
    sandbox.lua.pushRetained(this.reference);
    return sandbox;
  }

  release(): void {
    this.machine.release(this.generation, this.reference);
  }

  private compile(): void {
    const { lua } = this.machine.compile(
      this.source,
      '@user_script',
      'Error compiling script (new function)',
    );
    this.reference = lua.retain();
    this.generation = this.machine.generation;
  }
}

/** The scripts of EVAL and SCRIPT LOAD, compiled once. */
export class ScriptCache {
  readonly machine: Machine;
  readonly executor: Executor;
  /** Of the scripts' sources and names. */
  bytes = 0;
  evictions = 0;
  private readonly byName = new Map<string, Script>();
  private readonly evictable = new Set<Script>();
  private readonly recentByName = new Recent<Script>();
  private readonly recentBySource = new Recent<Script>();
  private uses = 0;

  constructor(private readonly core: Core) {
    this.machine = new Machine(core, (lua) => addRedis(lua, core));
    this.executor = core.use(Executor);
    core.hooks.statsReset.listen(() => {
      this.evictions = 0;
    });
  }

  get size(): number {
    return this.byName.size;
  }

  find(name: Slice): Script | undefined {
    const recent = this.recentByName.get(name);
    if (recent !== undefined || name.length !== NAME_LENGTH) return recent;
    const script = this.byName.get(name.latin1().toLowerCase());
    if (script !== undefined) this.recentByName.set(script.nameBytes, script);
    return script;
  }

  /** Finds the script with this source, or compiles it. */
  load(source: Slice, isEvictable: boolean): Script {
    let script = this.recentBySource.get(source);
    if (script === undefined) {
      this.checkFlags(scriptFlagsOf(source));
      const name = sha1Hex(source.view());
      script =
        this.byName.get(name) ?? this.add(new Script(name, comparable(source), this.machine), isEvictable);
      this.recentBySource.set(script.source, script);
    } else {
      this.checkFlags(script.flags);
    }
    if (!isEvictable) this.evictable.delete(script);
    return script;
  }

  touch(script: Script): Script {
    script.lastUse = ++this.uses;
    return script;
  }

  clear(): void {
    this.machine.discard();
    for (const script of this.byName.values()) this.remove(script);
    this.forgetRecent();
  }

  private checkFlags(flags: number): void {
    if (flags & ScriptFlag.KeyLocking && !mayDeclareKeyLocking(this.core))
      throw failure('Unexpected flag in script shebang: allow-key-locking');
  }

  private add(script: Script, isEvictable: boolean): Script {
    if (isEvictable && this.evictable.size >= MAX_EVICTABLE) this.evictOldest();
    if (isEvictable) this.evictable.add(script);
    this.byName.set(script.name, script);
    this.bytes += NAME_LENGTH + script.source.length;
    return script;
  }

  private evictOldest(): void {
    this.remove(
      [...this.evictable].reduce((oldest, script) => (script.lastUse < oldest.lastUse ? script : oldest)),
    );
    this.forgetRecent();
    this.evictions++;
  }

  private remove(script: Script): void {
    script.release();
    this.byName.delete(script.name);
    this.evictable.delete(script);
    this.bytes -= NAME_LENGTH + script.source.length;
  }

  private forgetRecent(): void {
    this.recentByName.clear();
    this.recentBySource.clear();
  }
}

function addRedis(lua: Lua, core: Core): void {
  lua.pushTable();
  lua.setMembers({ ...redisApi(lua, core), ...EVAL_API });
  lua.setGlobal('redis');
}
