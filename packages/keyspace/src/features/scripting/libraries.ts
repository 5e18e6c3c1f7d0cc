import { Slice } from '@russet/bytes';
import type { Sandbox } from '@russet/lua';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';
import type { Program } from './executor';
import { mayDeclareKeyLocking } from './key-locking';
import { LibraryLoader, type Registration } from './library-loader';
import type { Machine } from './machine';
import { Recent } from './recent';
import { libraryNameOf, ScriptFlag } from './shebang';

/** What to do about libraries that are there already: refuse namesakes, replace those, or delete all. */
export type LoadPolicy = 'append' | 'replace' | 'flush';

/** For a library that a client sends. One from a file or a primary has passed it before. */
const LOAD_TIME_LIMIT = 500;

export class Library {
  /** By name in lower case. */
  functions: Map<string, Registration>;
  private generation: number;

  constructor(
    readonly name: string,
    readonly source: Slice,
    private readonly loader: LibraryLoader,
    timeLimit: number,
  ) {
    this.functions = loader.load(source, timeLimit);
    this.generation = loader.machine.generation;
  }

  /** If the VM has been replaced, the library loads again. It can consult nothing, so it registers the same. */
  push(key: string): Sandbox {
    const { machine } = this.loader;
    const { sandbox } = machine;
    if (this.generation !== machine.generation) {
      this.functions = this.loader.load(this.source, Infinity);
      this.generation = machine.generation;
    }
    sandbox.lua.pushRetained((this.functions.get(key) as Registration).reference);
    return sandbox;
  }

  release(): void {
    for (const { reference } of this.functions.values())
      this.loader.machine.release(this.generation, reference);
  }
}

interface LibraryFunction extends Program {
  readonly library: Library;
  readonly nameBytes: Slice;
}

/** The function libraries of an engine. */
export class Libraries {
  readonly byName = new Map<string, Library>();
  /** By name in lower case. */
  private readonly functions = new Map<string, LibraryFunction>();
  private readonly recent = new Recent<LibraryFunction>();
  private readonly loader: LibraryLoader;

  constructor(private readonly core: Core) {
    this.loader = new LibraryLoader(core);
  }

  get machine(): Machine {
    return this.loader.machine;
  }

  get functionCount(): number {
    return this.functions.size;
  }

  /** What an RDB file holds of them. The slices never change. */
  sources(): Slice[] {
    return [...this.byName.values()].map(({ source }) => source);
  }

  find(name: Slice): Program | undefined {
    const recent = this.recent.get(name);
    if (recent !== undefined) return recent;
    const found = this.functions.get(name.latin1().toLowerCase());
    if (found !== undefined) this.recent.set(found.nameBytes, found);
    return found;
  }

  /** Loads one library and returns its name. Throws `CommandError`. */
  load(source: Slice, policy: 'append' | 'replace' = 'append'): string {
    const name = libraryNameOf(source);
    if (policy === 'append' && this.byName.has(name)) throw failure(`Library '${name}' already exists`);
    this.loadAll([source], policy);
    return name;
  }

  /** Loads all of them, or throws `CommandError` and changes nothing. */
  loadAll(sources: readonly Slice[], policy: LoadPolicy): void {
    const timeLimit = this.core.isReplaying ? Infinity : LOAD_TIME_LIMIT;
    const added = new Map<string, Library>();
    try {
      for (const source of sources) {
        const name = libraryNameOf(source);
        if (added.has(name)) throw failure(`Library '${name}' already exists`);
        const library = new Library(name, source.clone(), this.loader, timeLimit);
        if (library.functions.size === 0) throw failure('No functions registered');
        added.set(name, library);
        const locksKeys = [...library.functions.values()].some(({ flags }) => flags & ScriptFlag.KeyLocking);
        if (locksKeys && !mayDeclareKeyLocking(this.core))
          throw failure('Error registering functions: ERR unknown flag given');
      }
      this.checkNames(added, policy);
    } catch (error) {
      for (const library of added.values()) library.release();
      throw error;
    }
    for (const name of policy === 'flush' ? this.byName.keys() : added.keys()) this.delete(name);
    for (const library of added.values()) this.link(library);
  }

  delete(name: string): boolean {
    const library = this.byName.get(name);
    for (const key of library?.functions.keys() ?? []) this.functions.delete(key);
    library?.release();
    this.recent.clear();
    return this.byName.delete(name);
  }

  clear(): void {
    this.machine.discard();
    this.byName.clear();
    this.functions.clear();
    this.recent.clear();
  }

  private checkNames(added: Map<string, Library>, policy: LoadPolicy): void {
    const seen = new Set<string>();
    for (const { name, functions } of added.values()) {
      if (policy === 'append' && this.byName.has(name)) throw failure(`Library ${name} already exists`);
      for (const [key, registration] of functions) {
        const owner = policy === 'flush' ? undefined : this.functions.get(key)?.library;
        const isTaken = seen.has(key) || (owner !== undefined && !added.has(owner.name));
        if (isTaken) throw failure(`Function ${registration.name} already exists`);
        seen.add(key);
      }
    }
  }

  private link(library: Library): void {
    const { machine } = this;
    this.byName.set(library.name, library);
    for (const [key, { name, flags }] of library.functions) {
      this.functions.set(key, {
        kind: 'function',
        name,
        flags,
        machine,
        library,
        nameBytes: Slice.fromLatin1(name),
        push: () => library.push(key),
      });
    }
  }
}
