import type { Core } from '../runtime/core';
import { type Setting, SettingError } from './setting';

/** Says which setting of a change was refused. */
export class ConfigError extends Error {
  override name = 'ConfigError';

  constructor(
    readonly setting: string,
    readonly reason: string,
  ) {
    super(`Bad setting '${setting}': ${reason}`);
  }
}

/** The values of one engine's settings. */
export class Config {
  /** Set by a host that has a config file. Throws `CommandError`. */
  rewriteFile: (() => void) | undefined = undefined;
  private readonly values = new Map<Setting, unknown>();
  private readonly implied = new Set<Setting>();

  constructor(private readonly core: Core) {}

  get<Value>(setting: Setting<Value>): Value {
    return (this.values.get(setting) as Value | undefined) ?? setting.default;
  }

  /** Whether it was given a value, even the default one. */
  isSet(setting: Setting): boolean {
    return this.values.has(setting) && !this.implied.has(setting);
  }

  format(setting: Setting): string {
    return setting.type.format(this.get(setting));
  }

  /** Records a value that is in force already, such as the port that the system chose. */
  record<Value>(setting: Setting<Value>, value: Value): void {
    this.values.set(setting, value);
  }

  /** Gives a setting another default, for the sake of one that it follows. */
  imply(name: string, value: unknown): void {
    const setting = this.core.catalog.settings.get(name) as Setting;
    if (this.isSet(setting)) return;
    this.implied.add(setting);
    this.values.set(setting, value);
  }

  /** Makes all the changes, given as name and text, or none. Throws `ConfigError`. */
  change(changes: readonly (readonly [name: string, text: string])[]): void {
    const before = new Map(this.values);
    const impliedBefore = [...this.implied];
    const applied: Setting[] = [];
    let current = '';
    try {
      const changed = new Map<Setting, string>();
      for (const [name, text] of changes) {
        current = name;
        const setting = this.core.catalog.settings.get(name.toLowerCase());
        if (setting === undefined) throw new SettingError('Russet has no such setting');
        this.values.set(setting, setting.type.parse(text, this.get(setting)));
        this.implied.delete(setting);
        changed.set(setting, name);
      }
      const rank = ([{ irreversible }]: [Setting, string]) => (irreversible ? 1 : 0);
      for (const [setting, name] of [...changed].sort((a, b) => rank(a) - rank(b))) {
        current = name;
        setting.apply?.(this.core, this.get(setting));
        applied.push(setting);
      }
    } catch (error) {
      this.values.clear();
      for (const [setting, value] of before) this.values.set(setting, value);
      for (const setting of impliedBefore) this.implied.add(setting);
      for (const setting of applied) setting.apply?.(this.core, this.get(setting));
      throw error instanceof SettingError ? new ConfigError(current, error.message) : error;
    }
  }
}
