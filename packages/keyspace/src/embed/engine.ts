import { Slice } from '@russet/bytes';
import { ConfigError } from '../config/config';
import { catalogSource } from '../extension/bundle';
import type { Extension } from '../extension/interface';
import { ENGINE_FEATURES } from '../features';
import { Core, type CoreOptions } from '../runtime/core';
import type { Clock } from '../time/clock';
import type { ConfigOf } from '../typing/config';
import type { EngineSettings } from '../typing/settings.generated';
import { Connection } from './connection';
import { checkOptions, ENGINE_OPTIONS } from './options';
import { restoreState, saveState } from './state';

export type ConfigValues = Record<string, string | number | boolean>;

export interface EngineOptions<Settings = EngineSettings, Text = string> extends CoreOptions {
  /** Settings by their names in redis.conf. */
  config?: ConfigOf<Settings, Text>;
  /** The bytes of an RDB file, or of `snapshot()`, to start from. */
  rdb?: Uint8Array;
  /** More commands, types and settings. */
  extensions?: readonly Extension[];
}

/** A Redis in this process, and a first connection to it. */
export class Engine extends Connection {
  get clock(): Clock {
    return this.core.clock;
  }

  /** Another connection to the same data. */
  connect(): Connection {
    return new Connection(this.core);
  }

  /** All keys and functions, as the bytes of an RDB file. */
  snapshot(): Uint8Array {
    return saveState(this.core);
  }

  /** Replaces all keys and functions with those of a snapshot or any RDB file. Bad bytes throw, and change nothing. */
  restore(rdb: Uint8Array): void {
    restoreState(this.core, rdb);
  }

  /** Closes every connection, and leaves no timer. */
  override close(): void {
    this.core.close();
  }
}

/** Settings in the form that `Config.change` takes. */
export function configChanges(config: ConfigValues = {}): [string, string][] {
  return Object.entries(config).map(([name, value]) => {
    // An unset environment variable must not become the password "undefined".
    if (value === undefined || value === null) throw new ConfigError(name, `its value is ${value}`);
    const text = typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value);
    return [name, Slice.from(text).latin1()];
  });
}

const engineCatalog = catalogSource(ENGINE_FEATURES);

export function checkEngineOptions(options: EngineOptions): void {
  checkOptions(options, { caller: 'createEngine', names: ENGINE_OPTIONS, catalog: engineCatalog });
}

export function createEngine<Text extends string = never>(
  options: EngineOptions<EngineSettings, Text> = {},
): Engine {
  checkEngineOptions(options);
  const core = new Core(engineCatalog(options.extensions), options);
  core.config.change(configChanges(options.config));
  const engine = new Engine(core);
  if (options.rdb !== undefined) engine.restore(options.rdb);
  return engine;
}
