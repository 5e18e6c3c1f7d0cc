// Values in Redis's module format. Those of Redis 8's own types are read by the code that a server reads them with.
import {
  createEngine,
  type Engine,
  type Extension,
  ExtensionDefinition,
  type ExtensionValue,
  isSearchData,
} from '@russet/keyspace/host';
import { type KeyRecord, locate, type RdbRecord, type StoredValue } from '@russet/rdb';
import { withModules } from '../common/modules';

const { extensions } = withModules<{ extensions: Extension[] }>();

/** By the reply of TYPE: a command of the module that has each. */
export const MODULE_TYPES = new Map(
  extensions.flatMap(({ types = [], commands = [] }) => types.map(({ name }) => [name, commands[0].name])),
);

/** Of data that a module keeps outside keys. */
export function auxName(record: Extract<RdbRecord, { kind: 'module-aux' }>): string {
  return `${record.module.name}${isSearchData(record) ? ' (search)' : ''}`;
}

/** No command carries such data. */
export function leftOutNote(auxNames: Iterable<string>): string {
  return `left out modules' data that is in no key: ${[...auxNames].join(', ')}`;
}

export class ModuleValues {
  private engine: Engine | undefined;

  /** Whether the value is of one of those types, in a version that can be read. */
  knows(value: StoredValue): boolean {
    return this.definitionOf(value) !== undefined;
  }

  /** Whether the Redis of an RDB version needs the value in an older form. */
  isNewerThan(value: StoredValue, rdbVersion: number): boolean {
    const newest = this.definitionOf(value)?.type.versionFor?.(rdbVersion);
    return newest !== undefined && (value.module?.version ?? 0) > newest;
  }

  /** Loads a value that it `knows`, for as long as `use` runs. Throws `RdbError`. */
  open<Result>({ key, value, offset }: KeyRecord, use: (loaded: ExtensionValue) => Result): Result {
    let loaded: ExtensionValue | undefined;
    try {
      loaded = (this.definitionOf(value) as ExtensionDefinition).load(value, this.core);
      return use(loaded);
    } catch (error) {
      throw locate(error, offset, key);
    } finally {
      loaded?.release(Number.POSITIVE_INFINITY);
    }
  }

  /** The same, for the value as data. */
  contents<Result>(record: KeyRecord, use: (contents: unknown) => Result): Result {
    return this.open(record, ({ definition, value }) => use(definition.type.contents?.(value)));
  }

  private get core() {
    this.engine ??= createEngine({ extensions });
    return this.engine.core;
  }

  private definitionOf({ module }: StoredValue): ExtensionDefinition | undefined {
    if (module === undefined) return undefined;
    const definition = this.core.catalog.types.named(module.name);
    return definition instanceof ExtensionDefinition && module.version <= definition.type.version
      ? definition
      : undefined;
  }
}
