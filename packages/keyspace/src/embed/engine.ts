import { Slice } from '@russet/bytes';
import { Catalog } from '../catalog/catalog';
import { ENGINE_FEATURES } from '../commands';
import type { Clock } from '../runtime/clock';
import { Core, type CoreOptions } from '../runtime/core';

export type ConfigValues = Record<string, string | number | boolean>;

export interface EngineOptions extends CoreOptions {
  /** Settings by their names in redis.conf. */
  config?: ConfigValues;
}

/** A Redis in this process. */
export class Engine {
  constructor(readonly core: Core) {}

  get clock(): Clock {
    return this.core.clock;
  }

  close(): void {
    this.core.close();
  }
}

/** Settings in the form that `Config.change` takes. */
export function configChanges(config: ConfigValues = {}): [string, string][] {
  const textOf = (value: string | number | boolean) =>
    typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value);
  return Object.entries(config).map(([name, value]) => [name, Slice.from(textOf(value)).latin1()]);
}

let catalog: Catalog | undefined;

export function createEngine(options: EngineOptions = {}): Engine {
  catalog ??= new Catalog(ENGINE_FEATURES);
  const core = new Core(catalog, options);
  core.config.change(configChanges(options.config));
  return new Engine(core);
}
