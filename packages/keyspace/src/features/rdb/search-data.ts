import type { RdbRecord } from '@russet/rdb';
import type { Core } from '../../runtime/core';

export type ModuleAux = Extract<RdbRecord, { kind: 'module-aux' }>;

/** Index definitions and spelling dictionaries. No key depends on them, and search builds its indexes at each load. */
export function isSearchData({ module }: ModuleAux): boolean {
  return module.name === 'ft_index0' || module.name === 'scdtype00';
}

/** What the search module put in the file that was loaded. Every save carries it on, for a Redis that has search. */
export class SearchData {
  records: readonly ModuleAux[] = [];

  constructor(private readonly core: Core) {}

  /** Loading under `flush` leaves only these; otherwise they replace those of their kind. */
  keep(loaded: readonly ModuleAux[], isFlush: boolean): void {
    const isReplaced = (old: ModuleAux) =>
      isFlush || loaded.some(({ module, when }) => module.name === old.module.name && when === old.when);
    this.records = [...this.records.filter((old) => !isReplaced(old)), ...loaded];
    if (loaded.length > 0)
      this.core.log(
        'notice',
        'The file has data of the search module. Russet has no FT.* commands, but keeps that data in what it saves',
      );
  }
}
