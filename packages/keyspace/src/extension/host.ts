import type { Heap } from '@russet/bytes/internals';
import type { Core } from '../runtime/core';
import type { ExtensionHost, ExtensionSetting } from './interface';

/** An engine, as its extensions see it. */
export class Host implements ExtensionHost {
  private readonly states = new Map<unknown, unknown>();

  constructor(readonly core: Core) {}

  get heap(): Heap {
    return this.core.context.heap;
  }

  use<State>(State: new () => State): State {
    if (!this.states.has(State)) this.states.set(State, new State());
    return this.states.get(State) as State;
  }

  setting<Value>({ name }: ExtensionSetting<Value>): Value {
    const { catalog, config } = this.core;
    const setting = catalog.settings.get(name) ?? catalog.settings.get(name.toLowerCase());
    if (setting === undefined) throw new Error(`no extension of this engine lists the setting ${name}`);
    return config.get(setting) as Value;
  }
}
