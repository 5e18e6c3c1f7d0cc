import type { Catalog } from '../catalog/catalog';
import { kindOf } from '../kind-of';

/** What a function such as `createEngine` takes. */
export interface OptionRules {
  caller: string;
  names: readonly string[];
  /** Its settings, which are easily taken for options. Asked for only to word an error. */
  catalog?: () => Catalog;
}

export const ENGINE_OPTIONS = ['config', 'rdb', 'seed', 'now', 'log', 'extensions'];

/** Where to go with an option that this caller lacks. */
const ELSEWHERE = new Map([
  ['dir', 'to keep data in a folder, use openEngine({ dir })'],
  ['port', 'to listen on a port, use startServer({ port })'],
  ['host', 'to listen on a port, use startServer({ host })'],
  ['password', 'use config: { requirepass }'],
]);

/** The option that a bare value is likely meant for. */
const MEANT_FOR: Record<string, string> = { Number: 'port', String: 'dir', Uint8Array: 'rdb' };

/** An option that is ignored could cost the data or the password, so each unknown one throws `TypeError`. */
export function checkOptions(options: unknown, rules: OptionRules): void {
  const { caller, names } = rules;
  const kind = kindOf(options);
  if (kind !== 'Object') {
    const meant = MEANT_FOR[kind];
    const advice = names.includes(meant) ? `use ${caller}({ ${meant} })` : ELSEWHERE.get(meant);
    throw new TypeError(
      `${caller} takes an object of options, not ${kind.toLowerCase()}; ${advice ?? listOf(names)}`,
    );
  }
  for (const name of Object.keys(options as object))
    if (!names.includes(name))
      throw new TypeError(`${caller} has no option '${name}'; ${adviceOn(name, rules)}`);
  const { config = {} } = options as { config?: unknown };
  if (kindOf(config) !== 'Object')
    throw new TypeError(
      `${caller} takes config as an object of settings, not ${kindOf(config).toLowerCase()}`,
    );
}

function listOf(names: readonly string[]): string {
  return `its options are ${names.join(', ')}`;
}

function adviceOn(name: string, { names, catalog }: OptionRules): string {
  const settings = [...(catalog?.().settings.keys() ?? [])];
  const meant = nearest(name, [...names, ...ELSEWHERE.keys(), ...settings]);
  if (meant === undefined) return listOf(names);
  if (names.includes(meant)) return `did you mean '${meant}'?`;
  return ELSEWHERE.get(meant) ?? `use config: { ${meant.includes('-') ? `'${meant}'` : meant} }`;
}

/** The first of the closest, if any is close enough to have been meant. */
function nearest(name: string, candidates: string[]): string | undefined {
  const letters = (text: string) => text.toLowerCase().replace(/[-_]/g, '');
  const distances = candidates.map((candidate) => editDistance(letters(name), letters(candidate)));
  const least = Math.min(...distances);
  return least <= Math.max(1, name.length / 3) ? candidates[distances.indexOf(least)] : undefined;
}

/** Swapping two neighbours counts as one edit. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const [above, row] = [rows[i - 1], [i]];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}
